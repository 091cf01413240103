"""Writing a result loses nothing that was there, whatever the name stands for."""

import os
import shlex
import signal
import subprocess
from pathlib import Path

import pytest

import tracetui
from tests.harness import use
from tests.terminal import TRACETUI, Terminal, wait_until
from tracetui.errors import Refusal
from tracetui.files import write_file

STEPS = f"{shlex.join(TRACETUI)} steps --task walk5 --steer RRR --episodes 1 --format csv"


def shell(line):
    return subprocess.run(["sh", "-c", line], capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "link"])
@pytest.mark.parametrize(("redirect", "kept"), [(">>", ["old"]), (">", [])])
def test_an_open_descriptor_is_written_to_where_it_stands(name, redirect, kept):
    Path("log").write_text("old\n")
    Path("link").symlink_to("/dev/stdout")
    shell(f"(echo before; {STEPS} --output {name}; echo after) {redirect} log")
    firsts = [line.split(",")[0] for line in Path("log").read_text().splitlines()]
    assert firsts == [*kept, "before", "episode", "1", "1", "1", "after"]


def test_a_descriptor_that_is_open_for_reading_is_left_alone():
    Path("input").write_text("old")
    assert shell(f"{STEPS} --output /dev/stdin < input").returncode == 2
    assert Path("input").read_text() == "old"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("kept", "read-only"),
        ("to-kept", "read-only"),
        ("new/", "folder"),
        ("new/.", "folder"),
        ("folder", "directory"),
        ("loop", "loop"),
        ("loop/out.csv", "symbolic links"),
        ("kept/out.csv", "not a directory"),
        ("/dev/fd/99999999999999999999", "no such file"),
        ("long" * 99, "too long"),
    ],
)
def test_a_name_that_cannot_be_written_is_refused_before_any_work(name, cause):
    Path("kept").write_text("old")
    Path("kept").chmod(0o444)
    Path("to-kept").symlink_to("kept")
    Path("loop").symlink_to("loop")
    Path("folder").mkdir()
    before = sorted(os.listdir())
    with pytest.raises(Refusal, match=f"^cannot write '.*': .*{cause}"):
        write_file(name, map(pytest.fail, ["the work began"]))
    assert (sorted(os.listdir()), Path("kept").read_text()) == (before, "old")


def test_a_link_stays_a_link_and_a_private_file_stays_private():
    Path("private").touch(0o600)
    Path("link").symlink_to("private")

    def chunks():
        assert {path.stat().st_mode & 0o777 for path in Path().iterdir()} == {0o600}
        yield from ["λ", b"\xff"]

    write_file("link", chunks())
    assert Path("link").is_symlink() and Path("private").read_bytes() == b"\xce\xbb\xff"


def test_closed_streams():
    closed = shell(f"{STEPS} >&-")
    assert (closed.returncode, closed.stderr) == (2, "tracetui: standard output is closed\n")
    assert shell(f"{STEPS} --output out.csv >&- 2>&- <&-").returncode == 0
    assert Path("out.csv").read_text().count("\n") == 4
    refused = shell(f"{STEPS} --alpha 9 2>&-")
    assert (refused.returncode, refused.stdout) == (2, "")


@pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGTERM])
def test_a_signal_in_mid_write_leaves_only_the_old_file(ending):
    Path("out.csv").write_text("old")
    with Terminal([*TRACETUI, "steps", "--episodes", "1000000", "--output", "out.csv"]) as terminal:
        wait_until(lambda: any(path.stat().st_size for path in Path().glob(".*.part")))
        terminal.process.send_signal(ending)
        assert terminal.status() == 128 + ending
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"out.csv": "old"}


INPUTS = {
    "exam.csv": "from,to,probability,reward\nA,end,1,1\n",
    "episodes.csv": "A,1\n",
    "walks.csv": "10 9 8 7 6 5 4 3 2 1 0\n",
    "own.py": "def mine(z, x, decay, alpha):\n    return decay * z + x\n",
    "lecture.toml": "[[slide]]\ntitle = 'A'\ntext = ''\n",
}
NAMED = [
    ("task", "exam.csv", "exam.csv"),
    ("task", "exam.csv", "./link.csv"),
    ("task", "episodes:episodes.csv", "episodes.csv"),
    ("walks", "walks.csv", "walks.csv"),
]


@pytest.fixture
def inputs():
    for name, text in INPUTS.items():
        Path(name).write_text(text)
    Path("link.csv").symlink_to("exam.csv")
    Path("link.txt").symlink_to("lecture.toml")
    yield
    assert {name: Path(name).read_text() for name in INPUTS} == INPUTS


@pytest.mark.parametrize(("option", "value", "file"), NAMED)
def test_an_input_is_not_replaced_from_the_command_line(option, value, file, inputs, command):
    for name in ("steps", "sweep", "returns"):
        status, _, err = command(f"{name} --{option} {value} --output {file}")
        assert status == 2 and "is an input" in err


@pytest.mark.parametrize(("option", "value", "file"), NAMED)
def test_an_input_is_not_replaced_from_python(option, value, file, inputs):
    for make in (tracetui.steps, tracetui.sweep, tracetui.returns):
        with pytest.raises(Refusal, match="is an input"):
            make(**{option: value}).save(file)


@pytest.mark.parametrize(("option", "value", "file"), NAMED)
async def test_an_input_is_not_replaced_from_the_app(option, value, file, inputs):
    async with use(f"--{option} {value} --paused --step 1") as user:
        await user.save(file)
        await user.save(file)
        assert "is an input" in user.text


@pytest.mark.parametrize("file", ["lecture.toml", "link.txt", "own.py", "NEW.IPYNB"])
@pytest.mark.parametrize("format", ["table", "csv"])
def test_no_result_takes_the_name_of_a_tour_or_a_program(file, format, inputs, command):
    status, _, err = command(f"steps --format {format} --output {file}")
    assert status == 2 and "not for a result" in err


def test_a_name_is_free_again_once_its_input_is_gone():
    Path("gone.csv").write_text(INPUTS["exam.csv"])
    result = tracetui.steps(task="gone.csv")
    Path("gone.csv").unlink()
    result.save("gone.csv")
    result.save("gone.csv")
    assert Path("gone.csv").read_text().startswith("episode,")
