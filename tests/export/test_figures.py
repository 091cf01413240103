"""Figures, by what is on their axes."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

import tracetui
from tests.tasks.test_gym import TAXI
from tracetui.drawing.marks.plot import Curve, Plot
from tracetui.export.figures.lines import draw_lines
from tracetui.export.figures.runs import run_sheet
from tracetui.export.figures.sheet import Sheet, render
from tracetui.sweeps.presets import VIEWS

SIGNATURES = {"pdf": b"%PDF", "png": b"\x89PNG", "svg": b"<?xml"}


@pytest.fixture
def ax():
    return Figure().add_subplot()


def texts(ax):
    return [text.get_text() for text in ax.texts]


def test_a_sweep_has_its_curves_named_in_place_with_bands_and_marks_on_their_minima(ax):
    result = tracetui.sweep()
    assert result.plot(ax) is ax
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("α", "RMS error, mean over 10 episodes")
    assert [line.get_ydata().tolist() for line in ax.lines] == result.rms.tolist()
    assert [line.get_markevery() for line in ax.lines] == [[best] for best in result.best]
    assert len({line.get_marker() for line in ax.lines}) == len(ax.collections) == 4
    band = ax.collections[2].get_paths()[0].vertices[:, 1]
    assert band.min() == pytest.approx((result.rms - result.stderr)[2].min())
    assert texts(ax) == ["λ 0", "λ 0.5", "λ 0.9", "λ 1"] and ax.get_legend() is None
    for own, text in enumerate(ax.texts):
        here = ax.transAxes.transform(text.get_position())
        x = np.linspace(0.05, 1, 200)
        paths = [np.c_[x, np.interp(x, *line.get_data())] for line in ax.lines]
        assert (
            np.argmin([np.hypot(*(ax.transData.transform(p) - here).T).min() for p in paths]) == own
        )


@pytest.mark.parametrize("view", ["alpha", "heat"])
def test_diverged_cells_are_marked(view, ax):
    result = tracetui.sweep("traces")
    result.plot(ax, view=view)
    x = ax.collections[-1].get_offsets()[:, 0].tolist()
    columns = result.diverged[1].nonzero()[0]
    assert x == (columns if view == "heat" else result.alpha[1, columns]).tolist()


def test_curves_that_coincide_get_a_legend(ax):
    tracetui.sweep(lam=0, trace=["replacing", "accumulating"], runs=2).plot(ax)
    assert [text.get_text() for text in ax.get_legend().texts] == ["replacing", "accumulating"]


def test_a_run_and_its_returns():
    log = tracetui.steps(task="walk5", steer="RRR", episodes=1)
    view, _ = result = tracetui.returns(task="walk5", steer="RRR")
    for source, name, heights in (
        (log, "traces", log.traces[-1]),
        (log, "values", log.values[-1]),
        (view, None, [0.1, 0.09, 0.81]),
        (result, "weights", view.weights),
    ):
        ax = source.plot(Figure().add_subplot(), view=name)
        assert [bar.get_height() for bar in ax.patches] == pytest.approx(list(heights))
    assert log.plot(Figure().add_subplot()).lines[0].get_ydata()[-1] == log.rms[-1]


@pytest.mark.parametrize(
    "line",
    [
        *(f"sweep --trace accumulating --runs 2 --episodes 60 --view {view}" for view in VIEWS),
        "sweep --trace accumulating --runs 1 --episodes 300 --alpha 1,2 --log",
        "sweep --task cliff --runs 2 --episodes 3 --alpha 0.5 --view heat",
        "steps --trace accumulating --alpha 2 --episodes 200",
        "steps --task walk1000 --episodes 2 --method n-step",
        "steps --task windy --episodes 2",
        f"steps --task gym:{TAXI} --episodes 2",
        "steps --task student --method batch",
        "steps --task car --episodes 2",
        "steps --task car --episodes 2 --trace accumulating --alpha 2 --cap 900",
        "sweep --method td,n-step,batch --runs 2 --view lambda",
        "sweep fig6.2 --runs 2 --view heat",
        "returns --task commute",
        "returns --step 1",
        "returns --task walk5 --steer RRR --step 3",
        "returns --trace accumulating --alpha 2 --step 20000",
        "returns --lambda 0:1:0.5",
    ],
)
def test_whatever_has_a_table_has_a_figure(line, command):
    assert command(f"{line} --output out.svg") == (0, "", "")
    assert "seed 17" in Path("out.svg").read_text("utf-8")


@pytest.mark.parametrize("format", SIGNATURES)
def test_each_format_is_what_its_name_says_and_the_same_every_time(format, command):
    for name in ("first", "second"):
        assert command(f"returns --output {name}.{format}")[0] == 0
    first = Path(f"first.{format}").read_bytes()
    assert first.startswith(SIGNATURES[format]) and first == Path(f"second.{format}").read_bytes()


@pytest.mark.parametrize("task", ["walk5", "grid"])
def test_learners_side_by_side_are_named(task):
    frames = [tracetui.Run(task=task, lam=lam, episodes=2).seek() for lam in (0, 0.7)]
    assert render(run_sheet(*frames), "svg").decode().count(">λ 0.7") >= 3


def test_names_are_never_formulas():
    name, x = r"$\nonsense$ _名", np.arange(3.0)
    plot = Plot([Curve.numbered(k, x, x + k, name) for k in range(2)], name)
    svg = render(Sheet(name, [{"": lambda ax: draw_lines(ax, plot)}]), "svg").decode()
    assert svg.count(f">{name}<") == 4


def test_without_matplotlib_one_line_says_so_before_any_work(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    monkeypatch.setattr("tracetui.cli.sweep.run_sweep", pytest.fail)
    status, _, err = command("sweep --output out.pdf")
    assert (status, err.count("\n")) == (2, 1) and "pip install" in err
    assert not list(Path().iterdir())


def test_nothing_else_imports_matplotlib_or_pandas():
    code = "from tracetui.cli.main import main; import sys, tracetui; repr(tracetui.sweep(runs=1));"
    code += "main(['sweep']); main(['steps', '--format', 'latex']); main(['returns']);"
    code += "sys.exit('matplotlib' in sys.modules or 'pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
