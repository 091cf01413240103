"""What the Control tab says: the update, the results, and what has just happened."""

from collections.abc import Sequence
from math import isnan

import numpy as np

from tracetui.drawing.marks.canvas import Line, Span
from tracetui.drawing.tabs.grid import ARROWS, has_paid
from tracetui.drawing.tabs.walk import still_waiting, td_error_wordings
from tracetui.drawing.wording import count, differing, exact, number, term
from tracetui.runs.control import GridFrame
from tracetui.tasks.grids import EXAMPLE_PATH, FALL, WORKING_SETTINGS, built_in
from tracetui.tasks.planning import Performance

RECENT = 10
"""The episodes in a running mean."""
PATIENCE = 20
"""The episodes after which a learner should have something to show."""


def is_example(frames: Sequence[GridFrame]) -> bool:
    """Example 12.1: Sarsa on its first path, without a trace and then with one."""
    first, last = frames[0].settings, frames[-1].settings
    return (
        first.task is built_in("grid")
        and (first.method, first.lam) == ("sarsa", 0)
        and differing([first, last], first.values() | last.values()) == ["lam"]
        and (first.steer or ())[: len(EXAMPLE_PATH)] == tuple(enumerate(EXAMPLE_PATH))
        and all(frame.episode == 1 for frame in frames)
    )


def update_wordings(frame: GridFrame) -> Sequence[Line]:
    if not frame.step:
        return [[("No step yet. Each step's update is worked out here.", "dim")]]
    world = frame.settings.world
    assert world.layout is not None
    width = len(world.layout.rows[0])

    def q(state: int, action: int | None) -> str:
        row, column = divmod(state, width)
        return f"Q({row},{column},{'·' if action is None else ARROWS[world.letters[action]]})"

    there = q(frame.next_state, frame.next_action)
    if frame.end == "terminal":
        there = "Q(end)"
    elif frame.settings.method == "watkins":
        there = f"max {q(frame.next_state, None)}"
    errors = td_error_wordings(frame, q(frame.state, frame.action), there)
    effect = f"    every Q(s,a) moves by {exact(frame.alpha)}·δ·z(s,a)"
    effect += ", plus the dutch correction" * (frame.settings.trace == "dutch")
    return [[*errors[0], (effect, "dim")], *errors]


def _performance(result: Performance) -> str:
    if isnan(result.finished):
        return "undecided"
    if not result.finished:
        return "never finishes"
    whole = abs(result.score - round(result.score)) < 1e-9 or abs(result.score) >= 100
    share = "<1%" if result.finished < 0.01 else f"{result.finished:.0%}"
    return number(result.score, 0 if whole else 2) + f" ({share} finish)" * (
        result.finished < 0.995
    )


def result_wordings(frame: GridFrame) -> Sequence[Line]:
    """ε-greedy is what the learner gets while it explores, and greedy is what it has learned."""
    measure, episodes = frame.settings.world.measure, frame.episodes
    recent = episodes[-RECENT:, int(measure == "return")]
    mean = number(recent.mean(), 1 + (abs(recent.mean()) < 2)) if len(recent) else "none yet"
    cut = int(episodes[:, 2].sum())
    greedy = "greedy", _performance(frame.greedy)
    optimum = "optimum", _performance(frame.optimum)

    def line(gap: str, *figures: tuple[str, str]) -> list[Span]:
        spans = [(f"{measure}:", "dim")]
        for name, figure in figures:
            spans += [(f"{gap}{name} ", "dim"), (figure, "text bold")]
        return [*spans, (f"{gap}{cut:,} cut" * (cut > 0), "alarm")]

    window = f" (mean of last {len(recent)})" * (len(recent) > 1)
    return [
        line("   ", (f"ε-greedy{window}", mean), greedy, optimum),
        line("  ", (f"ε-greedy{window}".replace("mean of ", ""), mean), greedy, optimum),
        line(" ", ("ε-greedy", mean), greedy, optimum),
        line(" ", ("ε-greedy", mean), greedy),
        line(" ", greedy),
    ]


def narrate_control(frame: GridFrame) -> Line:
    if frame.end == "cut":
        return [
            (f"Cut at the cap of {count(frame.age, 'step')}: bootstrap, clear traces.", "alarm")
        ]
    if frame.end:
        reached = count(int(np.count_nonzero(frame.traces)), "action")
        idle = "was about 0" if frame.alpha else "moved nothing, as α is 0"
        said = f"went to {reached}" if has_paid(frame) else idle
        return [
            (f"Episode over after {count(frame.age, 'step')}. Its last δ {said}.", "moved bold")
        ]
    if frame.traces_cut:
        return [("The next action is not greedy, so Watkins's Q(λ) cuts all traces.", "alarm bold")]
    if frame.reward == FALL:
        return [(f"Off the cliff: {number(FALL, 0)}, and back to the start.", "alarm bold")]
    return still_waiting(frame)


def advice(frame: GridFrame) -> Line:
    """Where the policy is still poor, the settings that are known to do better."""
    settings = frame.settings
    working = WORKING_SETTINGS.get(settings.task.name, {})
    unlike = {name: value for name, value in working.items() if getattr(settings, name) != value}
    if not unlike or frame.finished < PATIENCE:
        return []
    got, best = frame.greedy.score, frame.optimum.score
    if not frame.optimum.finished or not best or 0.5 <= got / best <= 2:
        return []
    better = settings.change(**unlike)
    terms = ", ".join(term(better, name) for name in unlike)
    return [("Slow to learn. Try ", "text"), (terms, "text bold"), (": press o.", "text")]
