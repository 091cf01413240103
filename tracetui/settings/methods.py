"""Every method by name, with the settings that mean something for it."""

from dataclasses import dataclass

from tracetui.rules.control import Bootstrap, sarsa, watkins
from tracetui.settings.traces import TRACES


@dataclass(frozen=True)
class Method:
    title: str
    meaning: str
    bootstrap: Bootstrap | None = None
    """For control."""
    has_trace: bool = True
    true_online: bool = False
    """A dutch trace is defined for it."""
    has_n: bool = False
    """It takes n in place of λ."""
    has_alpha: bool = True
    frozen: bool = False
    """Its values change only when an episode ends."""
    redoes: bool = False
    """Every step goes over the episode so far."""
    longest_walk: int | None = None
    """The limit on an episode's expected length, where one step may go over a whole episode."""

    @property
    def traces(self) -> tuple[str, ...]:
        return tuple(
            name
            for name, trace in TRACES.items()
            if self.has_trace
            and (self.true_online or not trace.true_online)
            and (self.bootstrap is not None or not trace.clears)
        )


METHODS = {
    "td": Method("TD(λ)", "learns at every step, along its traces", true_online=True),
    "offline-td": Method("off-line TD(λ)", "saves its updates for the episode's end", frozen=True),
    "lambda-return": Method(
        "λ-return",
        "waits for the episode's end, and aims at a blend of returns",
        has_trace=False,
        longest_walk=11_000,
    ),
    "online-lambda-return": Method(
        "online λ-return",
        "redoes the episode's updates at every step",
        has_trace=False,
        redoes=True,
        longest_walk=700,
    ),
    "n-step": Method("n-step TD", "looks n steps ahead", has_trace=False, has_n=True),
    "batch": Method(
        "batch TD(λ)",
        "after each episode, goes over all of them until nothing moves",
        has_trace=False,
        has_alpha=False,
    ),
    "sarsa": Method("Sarsa(λ)", "learns about the actions that it takes", sarsa, true_online=True),
    "watkins": Method(
        "Watkins's Q(λ)", "learns the best actions; exploring cuts its traces", watkins
    ),
}
