"""The guided tour, and tours of one's own."""

import os
import re
from pathlib import Path

import pytest

from tests.harness import use
from tracetui import Refusal
from tracetui.app.tour.captions import NUMBERS, UNKNOWN
from tracetui.app.tour.playing import Tour
from tracetui.app.tour.slides import KEYS
from tracetui.cli.launch import parse_launch

DOCS = Path(__file__).parents[2] / "docs" / "tour.md"


def flowing(user):
    return " ".join(user.text.split())


async def test_the_whole_tour_fits_80_by_24():
    async with use("tour") as user:
        tour = user.workspace.tour
        for slide in tour.slides:
            caption = tour.caption(user.workspace.page)
            assert UNKNOWN not in caption and caption in flowing(user)
            assert (slide.suggestion or "Make a guess") in user.text
            await user.press("enter")
        assert "That was the tour" in user.text and user.workspace.page.panels is None


async def test_the_tours_numbers_come_from_the_screen_and_it_resumes_where_it_was_left():
    async with use("--paused") as user:
        await user.press("?", "T", *"]]]]", "[")
        assert "1.00, 0.90 and 0.81" in flowing(user)
        await user.press("l")
        assert "1.00, 0.80 and 0.64" in flowing(user)
        await user.press("escape", "s")
        assert "Tour" not in user.text and user.frame.step == 4
        await user.press("T")
        assert "Tour 3/" in user.text


async def test_a_lesson_from_the_command_line_or_the_menu():
    async with use("--lesson 8") as user:
        assert "Tour 8/" in user.text and user.workspace.page.panels == ("walker", "trace")
        await user.press("T")
        assert "2  One TD error" in user.text
        await user.press("up", "up", "up", "enter")
        assert "Tour 5/" in user.text
    with pytest.raises(Refusal, match="last is 1"):
        parse_launch(["tour", "--lesson", "99"])


async def test_lesson_6_quotes_the_weight_that_its_table_shows():
    async with use("--lesson 6") as user:
        await user.press("enter")
        left = re.search(r"others leave, ([\d.]+)\. ", flowing(user))[1]
        assert left in user.text.partition("Tour 6/")[0] and 0.1 < float(left) < 0.9


async def test_in_lesson_8_one_learner_learns_and_the_other_explodes():
    async with use("--lesson 8") as user:
        await user.press("enter")
        before = user.frame.rms
        await user.press("enter")
        stable, exploded = user.workspace.page.player.frames
        assert stable.rms < 0.6 * before and exploded.rms > 1000


def test_lessons_ask_a_few_questions_and_write_no_result_by_hand():
    tour = Tour()
    assert 9 <= len(tour.starts) <= 12 and sum(slide.ask for slide in tour.slides) >= 3
    for slide in tour.slides:
        words = "".join(part for part in slide.caption if isinstance(part, str))
        assert not re.search(r"\b\d+\.\d", words), slide.title


def test_the_docs_list_every_key_and_number():
    listed = set(re.findall(r"`(\w+)(?:\[\w+\])?`", DOCS.read_text()))
    assert {*KEYS, *NUMBERS} <= listed


async def test_the_docs_example_plays():
    Path("lecture.toml").write_text(re.search(r"```toml\n(.*?)```", DOCS.read_text(), re.S)[1])
    async with use("tour lecture.toml") as user:
        assert "Tour 1/3: Today" in user.text
        await user.press("enter")
        assert "V(19) moved by +0.50" in user.text


async def test_text_stays_text():
    Path("t.toml").write_text(
        '[[slide]]\ntitle = "[b]T\\u001b[2J"\ntext = "[red]{{x}}\\u001b]0;\\nsecond"'
    )
    async with use("tour t.toml") as user:
        assert "[red]{x}\\x1b]0;\n second" in user.text
        await user.press("T")
        assert "1  [b]T\\x1b[2J" in user.text and "\x1b" not in user.text


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("", "no text"),
        ("text = 3", "text must be text in quotes"),
        ("text = 'a", "not TOML"),
        (f"text = '{'a' * 701}'", "over the limit"),
        ("text = '{rms.__class__}'", "is not a number that"),
        ("text = '{run}'", "is not a number that"),
        ("text = '{}'", "is not a number that"),
        ("text = '{value[1][0]}'", "is not a number that"),
        ("text = '{value[20]}'", "a state that"),
        ("text = '{value}'", "a state that"),
        ("text = '{rms[2]}'", "a learner that"),
        ("text = '{weight[-1]}'", "a step count that"),
        ("text = '{full_weight[0]}'", "no square brackets"),
        ("text = '{rms:999999999}'", "only decimals"),
        ("text = '{rms:{step}}'", "only decimals"),
        ("text = '{rms!r}'", "only decimals"),
        ("text = '{best_cell}'", "no meaning on the walk tab"),
        ("text = 'a }'", "no partner"),
        ("text = ''\nsetp = 3", "'setp' is not one of"),
        ("text = ''\nstep = []", "--step"),
        ("text = ''\nstep = -1", "--step"),
        ("text = ''\npanels = ['maps']", "--panels"),
        ("text = ''\npreset = 'fig99'", "not a preset"),
        ("text = ''\nlearners = [1, 2]", "--learner"),
        ("text = ''\noptions = { lambda = 2 }", "--lambda"),
        ("text = ''\noptions = { output = 'x' }", "'output' is not one of"),
        ("text = ''\noptions = { walks = [1] }", "walks"),
    ],
)
def test_a_mistake_is_reported_with_its_slide(lines, cause):
    Path("t.toml").write_text(f"[[slide]]\ntitle='A'\ntext=''\n[[slide]]\ntitle='B'\n{lines}\n")
    with pytest.raises(Refusal, match=rf"'t.toml', slide 2.*{re.escape(cause)}"):
        parse_launch(["tour", "t.toml"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "from 1 to"), ("format_version = 2", "reads 1"), ("[slide]", "only [[slide]]")],
)
def test_a_file_that_is_no_tour(text, cause):
    Path("t.toml").write_text(text)
    with pytest.raises(Refusal, match=re.escape(cause)):
        parse_launch(["tour", "t.toml"])


@pytest.mark.parametrize(
    "line",
    [
        "options = { trace = 'mine.py:own' }",
        "options = { trace = ['dutch', 'mine.py:own'] }\ntab = 'sweep'",
        "learners = ['lambda=0', 'trace=mine.py:own']",
        "options = { task = 'gym:mine:Mine-v0' }",
        "options = { task = 'gym:mine.a,b:Env-v0' }",
        "options = { task = 'gym:FrozenLake-v1,mine:FrozenLake-v1' }",
        "options = { task = 'gym:Ant-v5,xml_file=mine.py' }",
        "options = { trace = 'mine.py:own ' }",
    ],
)
def test_a_tour_runs_no_code(line, monkeypatch):
    monkeypatch.syspath_prepend(".")
    Path("mine.py").write_text("open('ran', 'w').close()\nown = lambda z, x, decay, alpha: x\n")
    Path("t.toml").write_text(f"[[slide]]\ntitle = 'A'\ntext = ''\n{line}")
    with pytest.raises(Refusal, match=r"slide 1.*would run code"):
        parse_launch(["tour", "t.toml"])
    assert not Path("ran").exists()


@pytest.mark.parametrize("option", ["task = '{}'", "task = 'episodes:{}'", "walks = '{}'"])
@pytest.mark.parametrize("name", ["../secret", "HOME/secret", "link", "secret", "~/secret"])
@pytest.mark.parametrize("folder", [".", "talk"])
def test_a_tour_reads_nothing_outside_its_folder(option, name, folder, monkeypatch):
    home = Path.cwd()
    monkeypatch.setenv("HOME", str(home))
    Path("secret").write_text("S.G")
    Path("talk").mkdir()
    Path("talk/link").symlink_to(home / "secret")
    line = option.format(name.replace("HOME", str(home)))
    Path("talk/t.toml").write_text(f"[[slide]]\ntitle = 'A'\ntext = ''\noptions = {{ {line} }}")
    monkeypatch.chdir(folder)
    with pytest.raises(Refusal, match=r"outside the tour's folder|not a file|no such file"):
        parse_launch(["tour", os.path.relpath(home / "talk/t.toml")])


def test_a_tour_reads_under_its_folder_and_never_from_the_current_one():
    Path("talk/maps").mkdir(parents=True)
    Path("talk/maps/a.txt").write_text("S..G")
    Path("student").write_text("S.G")
    slide = "[[slide]]\ntitle = 'A'\ntext = ''\noptions = {{ task = '{}' }}\n"
    Path("talk/t.toml").write_text(slide.format("maps/a.txt") + slide.format("student"))
    mine, built_in = parse_launch(["tour", "talk/t.toml"])[0].tour.slides
    assert mine.opening.settings.task.states == 4 and not built_in.opening.settings.control


async def test_a_screen_whose_file_is_elsewhere_is_not_added():
    Path("talk").mkdir()
    Path("mine.txt").write_text("S.G")
    async with use("--paused --task mine.txt") as user:
        await user.save("talk/t.toml")
        assert "'../mine.txt' is outside" in flowing(user) and not Path("talk/t.toml").exists()


async def test_screens_are_added_as_slides_and_come_back():
    Path("talk").mkdir()
    Path("talk/walk.txt").write_text("10 9 8 7 6 5 4 3 2 1 0")
    held = "\ufeff# mine\r\n[[slide]]\r\ntitle = 'A'\r\ntext = 'ä' # no newline".encode()
    Path("talk/t.toml").write_bytes(held)
    commands = []
    async with use("--paused --walks talk/walk.txt") as user:
        for keys in (["s", "l", "v"], ["3", "c", "down"], ["4", "down"], [*"2pv"], [*"5ce"]):
            await user.press(*keys)
            commands.append(user.workspace.page.command())
            await user.save("talk/t.toml")
            assert "Added a slide" in user.text
    assert Path("talk/t.toml").read_bytes().startswith(held)
    async with use("tour talk/t.toml") as user:
        for command in commands:
            await user.press("]")
            assert user.workspace.page.command() == command


async def test_a_slide_starts_a_new_file_and_leaves_other_toml_alone():
    Path("pyproject.toml").write_text("[project]\n")
    async with use("--paused") as user:
        await user.save("pyproject.toml")
        assert "only [[slide]] tables" in flowing(user)
        await user.save("new.toml")
    assert Path("pyproject.toml").read_text() == "[project]\n"
    assert Path("new.toml").read_text().startswith("format_version = 1\n\n[[slide]]\n")
