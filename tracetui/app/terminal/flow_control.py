"""Paces frames to what the link can carry. A frame that would have to queue is never drawn."""

from typing import NamedTuple

KILOBYTES_A_SECOND = 9
"""For animation. It is well under a slow link's rate, so a key's answer finds the link free."""
LONGEST_WAIT = 0.3
"""That anything but animation, such as a whole new screen, holds animation back."""
ASK_AFTER = 1_000
IN_FLIGHT = 3_000
IN_FLIGHT_FOR_A_KEY = 12_000
ASK_AGAIN_SECONDS = 3.0
RETRY_SECONDS = 0.01
COLUMNS = 16


class Question(NamedTuple):
    bytes_before: int
    asked_at: float


class FlowControl:
    """SSH buffers megabytes, so a full pipe shows far too late. The terminal is asked instead.

    Its answer to "where is the cursor?" proves that all sent before the question has arrived. Each
    question first moves the cursor to another column, so an answer says which one it is to.
    A terminal that never answers is paced by the budget alone. So is one behind tmux or screen,
    which answer for it at once.
    """

    def __init__(self, kilobytes_a_second: float = KILOBYTES_A_SECOND) -> None:
        self._rate = 1000 * kilobytes_a_second
        self._sent = self._arrived = self._column = 0
        self._free_at = 0.0
        self._questions: dict[int, Question] = {}
        """By column."""
        self.unanswered: Question | None = None
        """The latest question, until its answer comes."""
        self.terminal_answers = False

    def sent(self, size: int, now: float, animation: bool) -> None:
        self._sent += size
        free_at = max(self._free_at, now) + size / self._rate
        if not animation:
            free_at = max(self._free_at, min(free_at, now + LONGEST_WAIT))
        self._free_at = free_at

    def should_ask(self, now: float) -> bool:
        if self.unanswered:  # the answer may have been lost
            return self.terminal_answers and now > self.unanswered.asked_at + ASK_AGAIN_SECONDS
        return self._sent - self._arrived >= ASK_AFTER

    def ask(self, now: float) -> str:
        """Returns what to send."""
        self._column = (self._column + 1) % COLUMNS
        self.unanswered = self._questions[self._column] = Question(self._sent, now)
        return f"\x1b[2;{self._column + 1}H\x1b[6n"

    def answered(self, column: int) -> None:
        if question := self._questions.pop(column, None):
            self._arrived, self.terminal_answers = question.bytes_before, True
            if question is self.unanswered:
                self.unanswered = None

    def wait(self, now: float, for_a_key: bool) -> float:
        """Seconds until a frame may be sent."""
        most = IN_FLIGHT_FOR_A_KEY if for_a_key else IN_FLIGHT
        if self.terminal_answers and self._sent - self._arrived > most:
            return RETRY_SECONDS
        return 0.0 if for_a_key else max(self._free_at - now, 0.0)
