"""Paces frames to what the link can carry. A frame that would have to queue is never drawn."""

BYTES_A_SECOND = 18_000
"""For animation. It is well under a slow link's rate, so a key's answer finds the link free."""
LONGEST_WAIT = 0.3
ASK_AFTER = 1_000
IN_FLIGHT = 3_000
IN_FLIGHT_FOR_A_KEY = 12_000
GIVE_UP_SECONDS = 3.0
RETRY_SECONDS = 0.01


class Link:
    """SSH buffers megabytes, so a full pipe shows far too late. The terminal is asked instead.

    Its answer to "where is the cursor?" proves that all sent before the question has arrived.
    A terminal that never answers is paced by the budget alone.
    """

    def __init__(self) -> None:
        self._sent = self._arrived = 0
        self._free_at = 0.0
        self._question: tuple[int, float] | None = None
        """The bytes sent before it, and when it was asked."""
        self._answers = False

    @property
    def awaiting_answer(self) -> bool:
        return self._answers and self._question is not None

    def sent(self, size: int, now: float) -> None:
        self._sent += size
        self._free_at = min(max(self._free_at, now) + size / BYTES_A_SECOND, now + LONGEST_WAIT)

    def should_ask(self, now: float) -> bool:
        if self.awaiting_answer and self._question and now > self._question[1] + GIVE_UP_SECONDS:
            self.answered()
        if self._question is not None or self._sent - self._arrived < ASK_AFTER:
            return False
        self._question = self._sent, now
        return True

    def answered(self) -> None:
        if question := self._question:
            self._arrived, self._answers, self._question = question[0], True, None

    def wait(self, now: float, for_a_key: bool) -> float:
        """Seconds until a frame may be sent."""
        most = IN_FLIGHT_FOR_A_KEY if for_a_key else IN_FLIGHT
        if self._answers and self._sent - self._arrived > most:
            return RETRY_SECONDS
        return 0.0 if for_a_key else max(self._free_at - now, 0.0)
