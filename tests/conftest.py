import asyncio
import inspect
import shlex
import signal

import pytest
from hypothesis import HealthCheck, settings

from tracetui.cli.main import main

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--update-snapshots", action="store_true", help="rewrite tests/app/snapshots")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Every test starts in an empty folder, whatever the developer's own defaults are."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8")
    for name in ("TRACETUI_GLYPHS", "TRACETUI_THEME", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def command(capsys):
    """Runs the command line in this process: status, standard output and standard error."""

    def run(line):
        before = signal.getsignal(signal.SIGTERM)
        try:
            status = main(shlex.split(line))
        except SystemExit as leaving:
            status = leaving.code
        finally:
            signal.signal(signal.SIGTERM, before)
        return status, *capsys.readouterr()

    return run


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Runs the tests that are coroutines."""
    if inspect.iscoroutinefunction(test := pyfuncitem.obj):
        asyncio.run(test(*map(pyfuncitem.funcargs.get, inspect.signature(test).parameters)))
        return True
    return None
