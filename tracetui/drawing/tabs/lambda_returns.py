"""The λ-return from one moment, against λ."""

from collections.abc import Sequence

import numpy as np

from tracetui.drawing.marks.plot import Curve, Plot
from tracetui.runs.forward_view import look_ahead
from tracetui.runs.prediction import WalkFrame


def lambda_plot(frames: Sequence[WalkFrame]) -> Plot:
    points = sorted((frame.settings.lam, look_ahead(frame).lambda_return) for frame in frames)
    lams, returns = np.array(points, float).T
    return Plot([Curve(lams, returns)], "λ", y_label="λ-return")
