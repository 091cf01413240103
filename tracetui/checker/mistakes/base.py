"""What every mistake has."""

from tracetui.checker.judge.replay import Replay
from tracetui.checker.record import Record


class Mistake(Replay):
    name: str
    keeps_to_its_episode = False
    control_only = False
    hides_others = False
    only_in: str | None = None
    """A method or a trace."""

    @classmethod
    def is_possible(cls, records: list[Record]) -> bool:
        return records[0].case.control or not cls.control_only
