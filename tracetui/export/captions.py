"""The sentences that say what a table or a figure of a run shows."""

from collections.abc import Sequence

from tracetui.drawing.tabs.sweep_wording import describe_learners
from tracetui.drawing.wording import count
from tracetui.export.vectors import state_name
from tracetui.runs.prediction import WalkFrame


def describe_moment(frames: Sequence[WalkFrame]) -> str:
    """Several frames are the same moment at several λ."""
    frame = frames[0]
    learners = [frame.settings for frame in frames]
    said = f"{describe_learners(learners)}. {looking_ahead(frame)}."
    if len(frames) > 1 and frame.episode > 1:
        said += f" Each λ uses the values that it learned in {count(frame.episode - 1, 'episode')}."
    return said


def looking_ahead(frame: WalkFrame) -> str:
    return (
        f"Looking ahead from state {state_name(frame.settings, frame.state)}, "
        f"at step {max(frame.age, 1):,} of episode {frame.episode:,}"
    )
