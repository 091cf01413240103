"""Every built-in trace by name, with what the engine may rely on."""

from dataclasses import dataclass

from tracetui.arrays import Shared, TraceRule
from tracetui.rules.td import accumulating, dutch, replacing


@dataclass(frozen=True)
class Trace(Shared):
    rule: TraceRule
    meaning: str = ""
    decays_unused: bool = True
    """Where x is 0 it only decays, so the quick memories may call it on the active features."""
    uses_alpha: bool = False
    """If not, all the step sizes of a sweep share one trace."""
    true_online: bool = False
    """The update carries a correction."""
    clears: bool = False
    """First the state's other actions lose their traces."""


TRACES = {
    "replacing": Trace(replacing, "a visit sets the trace to 1"),
    "accumulating": Trace(accumulating, "a visit adds 1, so that loops pile up"),
    "dutch": Trace(
        dutch, "a visit adds less when it is high: true online", uses_alpha=True, true_online=True
    ),
    "clearing": Trace(
        replacing, "replacing, and the state's other actions lose theirs", clears=True
    ),
}
