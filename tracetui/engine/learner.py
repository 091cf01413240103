"""What every prediction method has in common, and the two that use traces."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from tracetui.arrays import Floats, Ints, Lanes
from tracetui.engine.deferred import quickest_memory
from tracetui.engine.tape import Tape
from tracetui.engine.td import TD, Trace


@dataclass(frozen=True)
class Parameters:
    """Settings by lane: `alpha` is (lanes, columns), `lam` (lanes, 1) and `n` (lanes,)."""

    alpha: Floats
    lam: Floats
    n: Ints
    gamma: float
    trace: Trace | None


class Learner(ABC):
    """Learns from a tape, one step's update at a time, in every lane at once."""

    ONE_EPISODE_A_TAPE: ClassVar[bool] = False
    STEPS_A_MOMENT: ClassVar[int] = 32
    """How many steps one lane can take without keeping a user waiting."""

    def __init__(self, weights: Floats, parameters: Parameters, tape: Tape) -> None:
        self.w = weights
        """The weights that the learner predicts with."""
        self.alpha = parameters.alpha.copy()
        """May be changed in place between episodes."""
        self.parameters = parameters
        self.load(tape)

    def load(self, tape: Tape) -> None:
        self.tape = tape

    @abstractmethod
    def update(self, t: int) -> None:
        """Make the update that belongs to step t."""

    def ready(self, seen: int) -> int:
        """How many updates can be made, having seen this many steps of an unfinished episode."""
        return seen

    def finish(self, lanes: Lanes) -> Floats:
        """End the episode in these lanes, and return their weights."""
        return self.w[lanes]

    def keep(self, lanes: slice) -> None:
        self.w = self.w[lanes]
        self.alpha = self.alpha[lanes]

    @staticmethod
    def scratch(features: int, columns: int, steps: float) -> float:
        """About how many numbers a lane holds while it reads a tape of this length."""
        return 2.0 * features * columns


class OnlineTD(Learner):
    """TD(λ) (12.2), and with a dutch trace true online TD(λ) (12.5)."""

    def __init__(self, weights: Floats, parameters: Parameters, tape: Tape) -> None:
        super().__init__(weights, parameters, tape)
        trace = parameters.trace
        assert trace is not None
        trace_columns = weights.shape[2] if trace.uses_alpha else 1
        memory = quickest_memory(weights, trace_columns, tape.coding.index is not None)
        self.td = TD(memory, trace, self.alpha, parameters.lam, parameters.gamma)

    def update(self, t: int) -> None:
        x, reward, both = self.tape[t]
        values = self.td.memory.value(both)
        self.td.update(x, values[0], reward, values[1])

    def finish(self, lanes: Lanes) -> Floats:
        return self.td.forget(lanes)

    def keep(self, lanes: slice) -> None:
        super().keep(lanes)
        self.td.keep(lanes)


class OfflineTD(OnlineTD):
    """TD(λ) whose values stay frozen while an episode's updates add up elsewhere."""

    def __init__(self, weights: Floats, parameters: Parameters, tape: Tape) -> None:
        super().__init__(np.copy(weights), parameters, tape)
        self.w = weights

    def update(self, t: int) -> None:
        x, reward, both = self.tape[t]
        values = both.dot(self.w)
        self.td.update(x, values[0], reward, values[1])

    def finish(self, lanes: Lanes) -> Floats:
        self.w[lanes] = weights = super().finish(lanes)
        return weights
