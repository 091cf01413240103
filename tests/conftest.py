import pytest
from hypothesis import HealthCheck, settings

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
    parser.addoption("--update-snapshots", action="store_true", help="rewrite tests/snapshots")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Every test starts in an empty folder, whatever the developer's own defaults are."""
    monkeypatch.chdir(tmp_path)
    for name in ("TRACETUI_GLYPHS", "TRACETUI_THEME", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
