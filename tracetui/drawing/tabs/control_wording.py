"""What the Control tab says: the update, the results, and what has just happened."""

from collections.abc import Sequence
from math import isnan

import numpy as np

from tracetui.drawing.marks.canvas import Line, Span
from tracetui.drawing.tabs.grid import ARROWS, has_paid
from tracetui.drawing.tabs.narration import still_waiting, td_error_wordings
from tracetui.drawing.wording import count, differing, exact, number, operand, term
from tracetui.learning.sarsa import Sarsa
from tracetui.runs.control import CarFrame, GridFrame
from tracetui.settings.defaults import own_defaults
from tracetui.tasks.grids import EXAMPLE_PATH, FALL, built_in
from tracetui.tasks.planning import Performance

type Shown = GridFrame | CarFrame

RECENT = 10
"""The episodes in a running mean."""


def is_example(frames: Sequence[Shown]) -> bool:
    """Example 12.1: Sarsa on its first path, without a trace and then with one."""
    first, last = frames[0].settings, frames[-1].settings
    return (
        first.task is built_in("grid")
        and (first.method, first.lam) == ("sarsa", 0)
        and differing([first, last], first.values() | last.values()) == ["lam"]
        and (first.steer or ())[: len(EXAMPLE_PATH)] == tuple(enumerate(EXAMPLE_PATH))
        and all(frame.episode == 1 for frame in frames)
    )


def _state_and_action(frame: Shown, onward: bool, action: int) -> dict[str, str]:
    if isinstance(frame, CarFrame):
        return {"state": "s′" if onward else "s", "action": "←○→"[action]}
    world = frame.settings.world
    assert world.layout is not None
    row, column = divmod(frame.next_state if onward else frame.state, len(world.layout.rows[0]))
    return {"state": f"{row},{column}", "action": ARROWS[world.letters[action]]}


def update_wordings(frame: Shown) -> Sequence[Line]:
    if frame.effect is None:
        return [[("No step yet. Each step's update is worked out here.", "dim")]]
    method = frame.settings.algorithm
    assert issubclass(method, Sarsa)
    here = "Q({state},{action})".format_map(_state_and_action(frame, False, frame.action))
    there = "Q(end)"
    if frame.next_action is not None:
        there = method.target_shown.format_map(_state_and_action(frame, True, frame.next_action))
    errors = td_error_wordings(frame, here, there)

    blanks = {"entry": "Q(s,a)", "alpha": exact(frame.alpha), "z": "z(s,a)"}
    if isinstance(frame, CarFrame):
        alpha = f"({exact(frame.alpha)}/{frame.settings.tiles.tilings})"
        blanks = {"entry": "weight", "alpha": alpha, "z": "z"}
    effect = frame.effect.long.format_map(blanks | {"delta": operand(frame.delta, 2)})
    return [[*errors[0], (f"    {effect}", "dim")], *errors]


def _performance(result: Performance) -> str:
    if isnan(result.finished):
        return "undecided"
    if not result.finished:
        return "never finishes"
    whole = abs(result.score - round(result.score)) < 1e-9 or abs(result.score) >= 100
    share = "<1%" if result.finished < 0.01 else f"{result.finished:.0%}"
    score = number(result.score, 0 if whole else 2)
    return f"{score} ({share} finish)" if result.finished < 0.995 else score


def result_wordings(frame: Shown) -> Sequence[Line]:
    """ε-greedy is what the learner gets while it explores, and greedy is what it has learned."""
    measure, episodes = frame.settings.env.measure, frame.episodes
    recent = episodes[-RECENT:, 1 if measure == "return" else 0]
    mean = "none yet"
    if len(recent):
        mean = number(recent.mean(), 2 if abs(recent.mean()) < 2 else 1)
    cut = int(episodes[:, 2].sum())

    def line(gap: str, *figures: tuple[str, str]) -> list[Span]:
        spans = [(f"{measure}:", "dim")]
        for name, figure in figures:
            spans += [(f"{gap}{name} ", "dim"), (figure, "text bold")]
        return [*spans, (f"{gap}{cut:,} cut" if cut > 0 else "", "alarm")]

    if isinstance(frame, CarFrame):
        latest = "latest episode", f"{recent[-1]:,.0f}" if len(recent) else "none yet"
        if len(recent) < 2:
            return [line("   ", latest), line(" ", ("latest", latest[1]))]
        means = f"mean of last {len(recent)}", mean
        return [line("   ", latest, means), line("  ", means), line(" ", ("mean", mean))]
    greedy = "greedy", _performance(frame.greedy)
    optimum = "optimum", _performance(frame.optimum)
    window = f" (mean of last {len(recent)})" if len(recent) > 1 else ""
    return [
        line("   ", (f"ε-greedy{window}", mean), greedy, optimum),
        line("  ", (f"ε-greedy{window}".replace("mean of ", ""), mean), greedy, optimum),
        line(" ", ("ε-greedy", mean), greedy, optimum),
        line(" ", ("ε-greedy", mean), greedy),
        line(" ", greedy),
    ]


def narrate_control(frame: Shown) -> Line:
    if frame.end == "cut":
        return [
            (f"Cut at the cap of {count(frame.age, 'step')}: bootstrap, clear traces.", "alarm")
        ]
    if frame.end:
        car = isinstance(frame, CarFrame)
        reached = count(int(np.count_nonzero(frame.traces)), "weight" if car else "action")
        over = "At the flag" if car else "Episode over"
        idle = "was about 0" if frame.alpha else "moved nothing, as α is 0"
        said = f"went to {reached}" if has_paid(frame) else idle
        return [(f"{over} after {count(frame.age, 'step')}. Its last δ {said}.", "moved bold")]
    if frame.traces_cut:
        title = frame.settings.algorithm.title
        return [(f"The next action is not greedy, so {title} cuts all traces.", "alarm bold")]
    if frame.reward == FALL:
        return [(f"Off the cliff: {number(FALL, 0)}, and back to the start.", "alarm bold")]
    return still_waiting(frame)


def advice(frame: Shown) -> Line:
    """A line that suggests the task's own settings, where changed ones leave the policy poor."""
    settings, own = frame.settings, own_defaults(frame.settings.task)
    if not isinstance(frame, GridFrame) or not own or frame.finished < own["episodes"] / 2:
        return []
    unlike = {name: own[name] for name in own if getattr(settings, name) != own[name]}
    unlike.pop("episodes", None)
    got, best = frame.greedy.score, frame.optimum.score
    if not unlike or not frame.optimum.finished or not best or 0.5 <= got / best <= 2:
        return []
    better = settings.change(**unlike)
    terms = ", ".join(term(better, name) for name in unlike)
    return [("Slow to learn. Try ", "text"), (terms, "text bold"), (": press o.", "text")]
