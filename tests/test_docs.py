"""The docs' examples run, and their tables agree with the code."""

import doctest
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

import tracetui
from tests.terminal import TRACETUI
from tracetui.app.keys import KEYS, where
from tracetui.checker.mistakes import MISTAKES
from tracetui.cli.launch import parse_launch
from tracetui.learning.catalog import METHODS
from tracetui.learning.traces import TRACES
from tracetui.settings.options import OPTIONS
from tracetui.sweeps.presets import PRESETS
from tracetui.tasks.catalog import NAMES

ROOT = Path(__file__).parent.parent
PAGES = {path.name: path for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}


def text_of(page):
    return PAGES[page].read_text("utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.DOTALL | re.MULTILINE)


def key_table():
    rows = (
        f"| {' '.join(f'`{each}`' for each in key.keys.split())} | {key.help} | {where(key)} |\n"
        for key in KEYS
    )
    return "| keys | do | on |\n|---|---|---|\n" + "".join(rows)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console")])
def test_commands_print_what_the_page_shows(page, tmp_path):
    """`$ cat FILE` makes the file, and `...` stands for any output."""
    for example in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.MULTILINE)[1:]:
        command, _, shown = example.partition("\n")
        program, *words = shlex.split(command)
        if program == "cat":
            (tmp_path / words[0]).write_text(shown, "utf-8")
            continue
        printed = subprocess.run(
            [*TRACETUI, *words],
            cwd=tmp_path,
            env=os.environ | {"PYTHONUTF8": "1", "TRACETUI_GLYPHS": "braille"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        ).stdout
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "pycon")])
def test_python_examples(page):
    source = "".join(blocks(page, "pycon"))
    examples = doctest.DocTestParser().get_doctest(source, {}, page, None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted and not failed


@pytest.mark.parametrize("line", blocks("README.md", "sh")[1].splitlines())
def test_the_readme_s_commands_are_accepted(line, command):
    _, *words = shlex.split(line, comments=True)
    Path("my_td.py").write_text((ROOT / "tests/benchmarks/right_td.py").read_text("utf-8"), "utf-8")
    if words[:1] in (["sweep"], ["steps"], ["check"]):
        assert command(shlex.join(words))[0] == 0
    else:
        assert not parse_launch(words)[0].paused


OUR_ROWS = re.findall(r"\| ours: `tracetui sweep(.*?)` \|(.*)\|", text_of("algorithms.md"))


@pytest.mark.parametrize(("words", "row"), OUR_ROWS, ids=[words for words, _ in OUR_ROWS])
def test_our_numbers_are_those_of_their_command(words, row):
    preset, *flags = words.split() or [None]
    names = {option.flag: name for name, option in OPTIONS.items()}
    options = {names[flag]: value for flag, value in zip(flags[::2], flags[1::2], strict=True)}
    scores = tracetui.sweep(preset, jobs=1, **options).best_score
    assert row.replace("|", " ").split() == [f"{score:.{3 * (score < 10)}f}" for score in scores]


def test_the_key_table_is_the_declared_one():
    assert text_of("app.md").endswith(key_table()), key_table()


def test_everything_that_has_a_name_is_documented():
    flags = [option.flag for option in OPTIONS.values()]
    for page, names in {
        "command-line.md": [*flags, *PRESETS, *METHODS, *TRACES, *NAMES],
        "algorithms.md": [*METHODS, *TRACES],
        "tasks.md": NAMES,
    }.items():
        assert [name for name in names if f"`{name}`" not in text_of(page)] == []
    assert [each.name for each in MISTAKES if f"| {each.name} |" not in text_of("checker.md")] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text_of(page)):
        target = PAGES[page].parent / file if file else PAGES[page]
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[,:`]", "", h.lower()).replace(" ", "-") for h in headings]


@pytest.mark.parametrize(
    "row", re.findall(r"\| published.*\n\| ours: .*fig12\.1[01].*", text_of("algorithms.md"))
)
def test_the_car_s_numbers_are_near_the_published_ones(row):
    published, ours = (re.findall(r"\| (\d{3})", line) for line in row.split("\n"))
    assert list(map(int, ours)) == pytest.approx(list(map(int, published)), rel=0.035)
