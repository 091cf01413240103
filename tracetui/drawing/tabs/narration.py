"""A step in words and numbers: its TD error, what that does, and the moments that matter."""

import numpy as np

from tracetui.drawing.marks.canvas import Line, Span
from tracetui.drawing.wording import (
    count,
    decimals_for,
    exact,
    number,
    operand,
    state_name,
    visible,
)
from tracetui.runs.prediction import WalkFrame
from tracetui.runs.run import Frame
from tracetui.settings.own_trace import OwnTrace

ROUNDING = 1e-12
"""A change below this share of the largest value is the arithmetic's, not the learner's."""
CLEARING_SAID_FOR = 4


def td_error_wordings(frame: Frame, here: str, there: str, places: int = 2) -> list[list[Span]]:
    """The TD error with its real numbers, from the longest wording to the shortest."""
    reward = number(frame.reward, 0 if frame.reward.is_integer() else places)
    future = f"{exact(frame.settings.gamma)}·{operand(frame.next_value, places)}"
    numbers = (f"{reward} + {future} − {operand(frame.value, places)} = ", "text")
    result = (number(frame.delta, places, sign=True), "moved bold")
    return [
        [(f"δ = r + γ·{there} − {here} = ", "dim"), numbers, result],
        [("δ = ", "dim"), numbers, result],
        [("δ = ", "dim"), result],
    ]


def update_wordings(frame: WalkFrame) -> list[Line]:
    if not frame.step:
        return [[("No step yet. Each step's update is worked out here.", "dim")], []]
    here, there = (state_name(frame.settings, state) for state in (frame.state, frame.next_state))
    places = decimals_for(frame.settings.true_values)
    errors = td_error_wordings(frame, f"V({here})", f"V({there})", places)
    effects = [(f"    {effect}", "dim") for effect in _effects(frame, places)]
    return [*([*error, effect] for error in errors[:2] for effect in effects), *errors]


def _effects(frame: WalkFrame, places: int) -> list[str]:
    """What the step does with its error, in the method's long and short wordings."""
    settings = frame.settings
    blanks = {
        "alpha": exact(frame.alpha),
        "delta": operand(frame.delta, places),
        "entry": "V(s)" if settings.features == "table" else "weight",
        "steps": count(frame.age, "step"),
        "updated": count(frame.updates, "step"),
        "episodes": count(frame.episode, "episode"),
    }
    if frame.target is not None:
        state, target = frame.target
        blanks["state"] = str(state_name(settings, state))
        blanks["target"] = number(target, places)
    return [wording.format_map(blanks) for wording in frame.effect or ()]


def narrate(frame: WalkFrame) -> list[Line]:
    """Wordings of a line for the reward, for the clearing after it, or else for what this is."""
    if frame.end:
        return [[(outcome, "moved bold")] for outcome in _outcomes(frame)]
    if frame.episode == 2 and frame.age <= CLEARING_SAID_FOR and frame.traces is not None:
        return [[("Episode 2 began with every trace cleared.", "dim")]]
    if frame.traces is None:
        moves = " follows the recording" if frame.settings.walks else " moves at random"
        rest = [f"{moves}, and each state learns what reward to expect from there on."]
        rest += [f"{moves}, and each state learns what to expect."]
    elif isinstance(frame.settings.trace, OwnTrace):
        rest = [" leaves a trace by your own rule, and rewards flow back along it."]
    elif not frame.settings.gamma * (frame.settings.lam or 0):
        rest = [" leaves a trace, which with γλ = 0 lasts for only one step."]
    elif frame.settings.gamma == frame.settings.lam == 1:
        rest = [" leaves a trace that never fades, and rewards flow back along it."]
    else:
        rest = [" leaves a fading trace, along which each reward flows back into the values."]
        rest += [" leaves a fading trace, and rewards flow back along it."]
    rest.append(" teaches each state its value.")
    return [[("The walker ", "text"), ("●", "truth bold"), (ending, "text")] for ending in rest]


def _outcomes(frame: WalkFrame) -> list[str]:
    reward = f"Reward {visible(frame.reward, sign=True, whole=True)}"
    if not np.isfinite(frame.values).all():
        return [f"{reward}, but the values have diverged past any number."]
    sizes = np.abs(frame.change)
    moved = np.count_nonzero(sizes > ROUNDING * np.abs(frame.values).max())
    if not moved:
        return [f"{reward} ended the episode, and no value moved."]
    most = int(sizes.argmax())
    name, by = state_name(frame.settings, most + 1), visible(frame.change[most], sign=True)
    what = f"{moved:,} values at once, V({name}) the most," if moved > 1 else f"only V({name}),"
    if np.count_nonzero(sizes >= (1 - ROUNDING) * sizes[most]) > 1:
        what, by = f"{moved:,} values at once,", f"up to {by}"
    if frame.traces is not None and not frame.settings.algorithm.off_line:
        return [f"{reward} moved {what} by {by}."]
    # The other methods apply, at the end, what they had put off from earlier steps too.
    return [
        f"{reward} ended the episode, which moved {what} by {by}.",
        f"The end moved {what} by {by}.",
    ]


def still_waiting(frame: Frame) -> Line:
    """A line that says why no value has moved yet, since a first episode can be long."""
    if frame.finished or frame.step < 10 or np.any(frame.values != frame.settings.initial_values):
        return []
    cause = "that takes a surprise δ. e skips ahead, + is faster" if frame.alpha else "α is 0"
    return [(f"No value has moved yet: {cause}.", "dim")]
