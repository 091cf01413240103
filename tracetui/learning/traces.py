"""How a step marks the features that it leaves. `decay` is γλ."""

from dataclasses import dataclass

import numpy as np

from tracetui.arrays import Floats, Number, Shared, TraceRule, dot

NEGLIGIBLE = 1e-150
"""A trace that is fainter may be dropped."""
STEPS_BETWEEN_PRUNINGS = 64


def accumulating(z: Floats, x: Floats, decay: Number, alpha: Number) -> Floats:
    return decay * z + x


def replacing(z: Floats, x: Floats, decay: Number, alpha: Number) -> Floats:
    return np.where(x, x, decay * z)


def dutch(z: Floats, x: Floats, decay: Number, alpha: Number) -> Floats:
    z = decay * z
    bump: Floats = (1 - alpha * dot(z, x)) * x
    return z + bump


@dataclass(frozen=True)
class Trace(Shared):
    rule: TraceRule
    meaning: str = ""
    decays_unused: bool = True
    """Where x is 0 it only decays, so a sweep may keep it lazily. A user's own may not."""
    uses_alpha: bool = False
    """If not, all the step sizes of a sweep share one trace."""
    true_online: bool = False
    """It calls for the method's true online form."""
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
