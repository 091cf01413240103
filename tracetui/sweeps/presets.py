"""Named sweeps. Each is the options that one would otherwise type."""

from dataclasses import dataclass

VIEWS = ("alpha", "heat", "lambda", "episodes", "cost")
"""The ways to plot a sweep."""
BOOK_LAMBDAS = "0,0.4,0.8,0.9,0.95,0.975,0.99,1"
BOOK_ALPHAS = "0.01:0.1:0.01,0.12:0.3:0.02,0.35:1:0.05"


@dataclass(frozen=True)
class Preset:
    summary: str
    options: dict[str, str]
    view: str = "alpha"
    """The plot that it opens with."""
    log: bool = False
    """Plot on a log axis, so that divergence stays in the picture."""
    tuning_episodes: int | None = None
    """Keep only each curve's best α, found by a first sweep of this many episodes."""
    note: str = ""
    """A caption that holds while its options stand."""


SUTTON_1988 = {"task": "walk5", "score": "last"}
SHOWN_ONCE = SUTTON_1988 | {"method": "offline-td", "trace": "accumulating", "alpha": "0:0.6:0.05"}
FIVE_SEQUENCES = (
    "The paper's stated 10 sequences give lower errors than it prints; "
    "--episodes 5 gives its levels (our inference)."
)

PRESETS = {
    "classic": Preset("a U-curve per λ, with replacing traces", {}),
    "traces": Preset(
        "replacing against accumulating at λ = 0.9",
        {"trace": "replacing,accumulating", "lam": "0.9"},
        log=True,
    ),
    "curves": Preset(
        "50 episodes, each λ at its best α over the first 10",
        {"episodes": "50"},
        view="episodes",
        tuning_episodes=10,
    ),
    "fig7.2": Preset(
        "the book's n-step TD",
        {"method": "n-step", "n": "1,2,4,8,16,32,64,128,256,512", "alpha": BOOK_ALPHAS},
    ),
    "fig12.3": Preset(
        "the book's off-line λ-return",
        {"method": "lambda-return", "lam": BOOK_LAMBDAS, "alpha": BOOK_ALPHAS},
    ),
    "fig12.6": Preset(
        "the book's TD(λ), with accumulating traces",
        {"trace": "accumulating", "lam": BOOK_LAMBDAS, "alpha": BOOK_ALPHAS},
    ),
    "fig12.8": Preset(
        "the book's true online TD(λ), with dutch traces",
        {"trace": "dutch", "lam": BOOK_LAMBDAS, "alpha": BOOK_ALPHAS},
    ),
    "true-online": Preset(
        "van Seijen & Sutton's figure 3: three traces, overlapping features",
        {
            "task": "drift",
            "features": "recent,cumulative",
            "trace": "accumulating,replacing,dutch",
            "lam": "0:0.9:0.1,0.95,1",
            "alpha": "0.01:1.5:0.01",
        },
        view="lambda",
    ),
    "control": Preset(
        "Sarsa(λ) in the maze; the default for any gridworld",
        {"task": "maze", "lam": "0,0.5,0.8,0.9", "alpha": "0.1:1:0.1", "runs": "30"}
        | {"episodes": "50", "epsilon": "0.1", "initial": "0"},
        view="episodes",
        log=True,
        note="A trace carries the first reward back along the whole path; "
        "with λ 0 it goes back one step an episode.",
    ),
    "fig12.10": Preset(
        "the book's Sarsa(λ) on mountain car; the default for the car",
        {"task": "car", "lam": "0,0.68,0.84,0.92,0.96,0.98,0.99", "episodes": "50"}
        | {"alpha": ",".join(f"{2 ** (k / 5):.3g}" for k in range(-10, 5))},
    ),
    "fig12.11": Preset(
        "the book's four traces on mountain car, with ten tilings and starts anywhere",
        {"task": "car", "start": "anywhere", "features": "scattered:10", "episodes": "20"}
        | {"trace": "dutch,replacing,clearing,accumulating", "lam": "0.9", "alpha": "0.2:2:0.2"},
    ),
    "fig6.2": Preset(
        "the book's batch TD against batch Monte Carlo",
        {"task": "walk5", "method": "batch", "lam": "0,1", "episodes": "100"},
        view="episodes",
    ),
    "sutton88-3": Preset(
        "Sutton 1988, figure 3: batch updating against λ",
        SUTTON_1988 | {"method": "batch", "lam": "0,0.1:0.9:0.2,1"},
        view="lambda",
        note=FIVE_SEQUENCES,
    ),
    "sutton88-4": Preset(
        "Sutton 1988, figure 4: each sequence shown once, against α",
        SHOWN_ONCE | {"lam": "0,0.3,0.8,1"},
        note=FIVE_SEQUENCES,
    ),
    "sutton88-5": Preset(
        "Sutton 1988, figure 5: each sequence shown once, at the best α, against λ",
        SHOWN_ONCE | {"lam": "0:1:0.1"},
        view="lambda",
        note=FIVE_SEQUENCES,
    ),
}
