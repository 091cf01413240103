"""The step that the forward view opens on."""

import pytest

from tracetui.runs.forward_view import look_ahead
from tracetui.runs.run import SeekableRun
from tracetui.runs.telling_moment import FARTHEST_STEP, telling_step
from tracetui.settings.options import read_options
from tracetui.settings.settings import resolve


def frame_of(**options):
    settings = resolve(read_options(options))
    run, step = SeekableRun(settings), telling_step(settings)
    run.seek(step)
    assert 1 <= run.step == step <= FARTHEST_STEP
    return run.frame


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"lam": 0.5},
        {"lam": 0.97, "seed": 3},
        {"task": "walk5"},
        {"task": "drift"},
        {"states": 101},
        {"method": "lambda-return"},
    ],
)
def test_it_has_unlike_returns_and_none_has_most_of_the_weight(options):
    frame = frame_of(**options)
    view = look_ahead(frame)
    assert frame.finished and len(set(view.n_step_returns.round(2))) >= 4
    assert view.weights.max() <= 0.5


@pytest.mark.parametrize(
    "options",
    [{"states": 1}, {"episodes": 1}, {"alpha": 0}, {"lam": 1}, {"lam": 0}, {"method": "n-step"}],
)
def test_where_there_is_no_blend_it_is_still_a_step_of_the_run(options):
    frame_of(**options)


def test_a_users_trace_that_fails_later_still_leaves_a_step():
    def tiring(z, x, decay, alpha):
        assert z.max() < 2
        return decay * z + x

    assert frame_of(trace=tiring).step == 1
