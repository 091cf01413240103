"""What is said and plotted around a gridworld: the update, the results, and the optimum."""

from collections.abc import Sequence

import numpy as np

from tracetui.drawing.marks.canvas import Canvas, Line, Span
from tracetui.drawing.marks.plot import Curve, Plot, draw_plot, legend, robust_range, steady_end
from tracetui.drawing.tabs.grid import ARROWS, draw_trace_grid, draw_value_grid, grid_height
from tracetui.drawing.tabs.walk import Errors, still_waiting, td_error_wordings
from tracetui.drawing.wording import count, exact, number
from tracetui.runs.control import GridFrame
from tracetui.tasks.planning import Performance, optimal_level
from tracetui.tasks.world import World

RECENT = 10
TEXT_ROWS = 2


def control_height(canvas: Canvas, world: World, most: int) -> int:
    assert world.layout is not None
    return 1 + grid_height(world.layout, canvas.width // 2 - 1, most - 1 - TEXT_ROWS) + TEXT_ROWS


def draw_control(canvas: Canvas, frames: Sequence[GridFrame]) -> None:
    """One learner has a map of traces and a map of values. Two have one map each, of both."""
    maps, update, results = canvas.rows(canvas.height - TEXT_ROWS, 1)
    left, right = maps.split(maps.width // 2 - 1 + maps.width % 2)
    frame = frames[-1]
    if len(frames) == 1:
        key = [("►", "trace3 bold"), (" fresh  ", "dim"), ("→", "trace1"), (" fading", "dim")]
        draw_trace_grid(left.heading([("traces z(s,a)", "moved bold")], key), frame)
        remarks = [("max Q, and the greedy action", "dim")], [("and greedy action", "dim")]
        draw_value_grid(right.heading([("values Q", "key bold")], *remarks), frame)
        results.line(1, 0, results.fitting(result_wordings(frame), results.width - 1))
    else:
        for side, each in zip((left, right), frames, strict=True):
            title = [(f"λ {exact(each.settings.lam or 0)}", "text bold")]
            learned = [(f"{count(strengthened(each), 'action')} strengthened", "moved")]
            draw_value_grid(side.heading(title, learned), each, with_traces=True)
        results.text(1, 0, "Example 12.1: the same first path, with and without a trace.", "dim")
    if frame.step:
        update.line(1, 0, update.fitting(_update_wordings(frame), update.width - 1))
    else:
        update.text(1, 0, "No step yet. Each step's update is worked out here.", "dim")


def strengthened(frame: GridFrame) -> int:
    return int(np.count_nonzero(frame.values > frame.settings.initial))


def _update_wordings(frame: GridFrame) -> Sequence[Line]:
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
    effect = (f"    every Q(s,a) moves by {exact(frame.alpha)}·δ·z(s,a)", "dim")
    return [[*errors[0], effect], *errors]


def _performance(result: Performance, measure: str) -> str:
    if not result.finished:
        return "never finishes"
    amount = result.steps if measure == "steps" else result.reward
    text = number(amount, 0 if amount.is_integer() else 2)
    return text + (f" ({result.finished:.0%} finish)" if result.finished < 0.995 else "")


def result_wordings(frame: GridFrame) -> Sequence[Line]:
    """ε-greedy is what the learner gets while it explores, and greedy is what it has learned."""
    measure = frame.settings.world.measure
    episodes = frame.episodes
    recent = episodes[-RECENT:, int(measure == "return")]
    exploring = number(recent.mean(), 1 + (abs(recent.mean()) < 2)) if len(recent) else "none yet"
    cut = int(episodes[:, 2].sum())

    def line(gap: str, window: str) -> list[Span]:
        return [
            (f"{measure}:{gap}ε-greedy{window} ", "dim"),
            (exploring, "text bold"),
            (f"{gap}greedy ", "dim"),
            (_performance(frame.greedy, measure), "text bold"),
            (f"{gap}optimum ", "dim"),
            (_performance(frame.optimum, measure), "text bold"),
            (f"{gap}{cut:,} cut" * (cut > 0), "alarm"),
        ]

    window = f" (mean of last {len(recent)})" * (len(recent) > 1)
    return [line("   ", window), line("  ", window.replace("mean of ", "")), line(" ", "")]


def narrate_control(frame: GridFrame) -> Line:
    if frame.end == "cut":
        return [(f"Cut at the cap of {frame.age:,} steps: bootstrap, then clear traces.", "alarm")]
    if frame.end:
        share = count(int(np.count_nonzero(frame.traces)), "action")
        said = f"Episode over after {count(frame.age, 'step')}. Its last δ went to {share}."
        return [(said, "moved bold")]
    if frame.traces_cut:
        return [("The next action is not greedy, so Watkins's Q(λ) cuts all traces.", "alarm bold")]
    return still_waiting(frame)


def draw_episodes(canvas: Canvas, *runs: Errors) -> None:
    """Steps or return by episode, against the optimum from value iteration."""
    settings = runs[0][0]
    by_steps = settings.world.measure == "steps"
    curves = []
    for index, (each, history, finished) in enumerate(runs):
        y = history.until(finished)[1:, int(not by_steps)]
        label = "ε-greedy" if len(runs) == 1 else f"λ {each.lam:g}"
        curves.append(Curve.numbered(index, np.arange(1.0, finished + 1), y, label))
    end = steady_end(max(run[2] for run in runs))
    level = optimal_level(settings.world, settings.cap or 0)
    curves.insert(0, Curve(np.array([0.0, end]), np.full(2, level), "truth", label="optimum"))
    heights = np.concatenate([curve.y for curve in curves])
    y_range = None if by_steps else robust_range(heights, lower_is_better=False)
    title = "steps by episode, log scale" if by_steps else "return by episode"
    body = canvas.heading([(title, "text bold")], legend(curves))
    draw_plot(body, Plot(curves, "episode", log_y=by_steps, whole_x=True, y_range=y_range))
