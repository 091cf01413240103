"""Imports run one way, and each library stays in its own layer."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import tracetui

ROOT = Path(tracetui.__file__).parent
LAYERS = ["cli", "app", "api", "checker", "export", "drawing"]
LAYERS += ["sweeps", "fast", "runs", "settings", "tasks", "learning"]
LOWEST_USER = {"textual": "app", "rich": "drawing", "plotext": "drawing", "matplotlib": "export"}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import, which these tests cannot follow"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_from_below(layer):
    above = LAYERS[: LAYERS.index(layer)]
    # The package's own names are those of the API.
    banned = [f"tracetui.{each}." for each in (*above, *tracetui.__all__)]
    banned += [f"{library}." for library, user in LOWEST_USER.items() if user in above]
    files = [*(ROOT / layer).rglob("*.py"), *ROOT.glob(f"{layer}.py")]
    assert files
    for path in files:
        assert not [name for name in imports(path) if f"{name}.".startswith(tuple(banned))], path


def test_every_package_is_a_layer():
    assert {path.parent.name for path in ROOT.glob("*/__init__.py")} == set(LAYERS) - {"api"}


def test_the_methods_need_only_numpy():
    used = {name for path in ROOT.glob("learning/*.py") for name in imports(path)}
    allowed = "numpy", "typing.", "collections.abc.", "tracetui.arrays.", "tracetui.learning."
    allowed += "abc.", "dataclasses."
    assert not [name for name in used if not name.startswith(allowed)]


def test_one_module_talks_to_plotext():
    users = [path.name for path in ROOT.rglob("*.py") if "plotext" in imports(path)]
    assert users == ["raster.py"]


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import tracetui; tracetui.sweep(runs=1)", {"textual", "rich", "plotext"}),
        ("main(['sweep', '--format', 'csv'])", {"textual", "rich", "plotext"}),
        ("main(['sweep']); main(['steps']); main(['returns'])", {"textual"}),
    ],
)
def test_headless_work_does_not_load_the_app(code, absent):
    script = f"import sys; from tracetui.cli.main import main; {code}; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    loaded = set(done.stdout.decode().splitlines()[-1].split())
    assert "numpy" in loaded and not loaded & absent


FIRST_FRAME = """
import sys
from tracetui.app.tui import TraceApp
from tracetui.cli.launch import parse_launch

def on_ready(app):
    app.exit(sorted(sys.modules))

TraceApp.on_ready = on_ready
print(*TraceApp(parse_launch([])[0]).run(headless=True, size=(120, 40)))
"""


def test_the_first_frame_loads_only_what_it_shows():
    """A dataclass's field is enough to set off a lazy import."""
    done = subprocess.run([sys.executable, "-c", FIRST_FRAME], capture_output=True, check=True)
    loaded = done.stdout.decode().split()
    later = "plotext", "matplotlib", "gymnasium", "numba", "tomllib", "multiprocessing"
    later += "tracetui.app.tour", "tracetui.app.dialogs", "tracetui.export.f", "tracetui.checker"
    assert [name for name in loaded if name.startswith(later)] == []
    assert 50 < sum(name.startswith("tracetui") for name in loaded) <= 102


APP_S_SWEEP = """
import sys
from tracetui.sweeps.background import BackgroundSweep
from tracetui.sweeps.grid import make_sweep

worker, share = BackgroundSweep(make_sweep("control", {"runs": 3})), 0
while share < 1:
    share, result, _ = worker.news()
worker.stop()
print(result.complete, "numba" in sys.modules)
"""


def test_the_app_s_own_process_never_imports_numba():
    assert subprocess.check_output([sys.executable, "-c", APP_S_SWEEP]).split() == [
        b"True",
        b"False",
    ]
