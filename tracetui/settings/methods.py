"""Every method by name, with the settings that mean something for it."""

from dataclasses import dataclass

from tracetui.engine.forward import LambdaReturn, NStep, OnlineLambdaReturn
from tracetui.engine.learner import Learner, OfflineTD, OnlineTD
from tracetui.engine.td import TRACES
from tracetui.rules.control import Bootstrap, sarsa, watkins


@dataclass(frozen=True)
class Method:
    title: str
    learner: type[Learner] | None = None
    """For prediction."""
    bootstrap: Bootstrap | None = None
    """For control."""
    has_trace: bool = True
    true_online: bool = False
    """A dutch trace is defined for it."""
    has_n: bool = False
    """It takes n in place of λ."""
    longest_walk: int | None = None
    """The limit on an episode's expected length, where one step may go over a whole episode."""

    @property
    def traces(self) -> tuple[str, ...]:
        return tuple(
            name
            for name, trace in TRACES.items()
            if self.has_trace
            and (self.true_online or not trace.true_online)
            and (self.bootstrap is not None or not trace.needs_actions)
        )


METHODS = {
    "td": Method("TD(λ)", OnlineTD, true_online=True),
    "offline-td": Method("off-line TD(λ)", OfflineTD),
    "lambda-return": Method("λ-return", LambdaReturn, has_trace=False, longest_walk=11_000),
    "online-lambda-return": Method(
        "online λ-return", OnlineLambdaReturn, has_trace=False, longest_walk=700
    ),
    "n-step": Method("n-step TD", NStep, has_trace=False, has_n=True),
    "sarsa": Method("Sarsa(λ)", bootstrap=sarsa, true_online=True),
    "watkins": Method("Watkins's Q(λ)", bootstrap=watkins),
}
