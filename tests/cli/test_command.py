"""The headless commands: formats, files, refusals and ways of ending."""

import csv
import io
import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

import tracetui
from tests.tasks.test_gym import TAXI
from tests.terminal import TRACETUI, Terminal, alive, descendants, wait_until
from tracetui.drawing.tabs.sweep_wording import percent, preset_note
from tracetui.sweeps.grid import Sweep, make_sweep
from tracetui.sweeps.presets import PRESETS, VIEWS
from tracetui.sweeps.results import SweepResult


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_a_bare_sweep_prints_the_published_table_and_a_plot(command):
    status, out, err = command("sweep")
    assert (status, err) == (0, "")
    words = " ".join(out.split())
    for best in ("0.80 0.345", "0.70 0.262", "0.40 0.256", "0.25 0.362"):
        assert best in words
    assert "RMS error against α" in out and any("⠀" < char <= "⣿" for char in out)


def test_the_explosion_is_stated_at_its_real_size(command):
    assert "1.497e35" in command("sweep --trace accumulating --lambda 0.9")[1]


def test_csv_and_json_hold_the_numbers_of_the_python_api_in_full(command):
    options = "--trace accumulating --lambda 0,1 --alpha 0.1,1 --runs 5 --episodes 40"
    result = tracetui.sweep(trace="accumulating", lam=[0, 1], alpha=[0.1, 1], runs=5, episodes=40)
    table = rows(command(f"sweep {options} --format csv")[1])
    assert ",".join(table[0]).startswith("method,trace,lambda,n,alpha,rms,stderr,diverged")
    assert [float(row["rms"]) for row in table] == result.rms.ravel().tolist()
    document = strict_json(command(f"sweep {options} --format json")[1])
    assert document["format_version"] == 1 and document["settings"]["lambda"] == [0, 1]
    assert [cell["rms"] for cell in document["cells"]] == [*result.rms.ravel()[:3], None]
    assert document["cells"][3]["diverged"] == 5
    again = command(document["command"].removeprefix("tracetui") + " --format json")[1]
    assert strict_json(again) == document


@pytest.mark.parametrize("task", ["walk5", "maze"])
def test_steps(task, command):
    log = tracetui.steps(task=task, episodes=2)
    table = rows(command(f"steps --task {task} --episodes 2 --format csv")[1])
    assert [float(row["delta"]) for row in table] == log.delta.tolist()
    assert (table[-1]["end"], table[-1]["next_action"]) == ("terminal", "")
    last = strict_json(command(f"steps --task {task} --episodes 2 --format json")[1])["steps"][-1]
    assert (last["values"], last["traces"]) == (log.values[-1].tolist(), log.traces[-1].tolist())
    assert "by episode" in command(f"steps --task {task} --episodes 2")[1]


def test_returns(command):
    table = rows(command("returns --lambda 0.8 --step 300 --format csv")[1])
    assert [float(row["weight"]) for row in table[:3]] == pytest.approx([0.2, 0.16, 0.128])
    assert float(table[-1]["weight_so_far"]) == pytest.approx(1)
    assert command("returns --step 300")[1].count("zero") == 2


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_in_every_view(preset, command):
    sweep = make_sweep(preset, {})
    line = f"sweep {preset} --runs 2 --episodes 2 --glyphs ascii"
    line += " --alpha 0.1,0.5" * sweep.base.applies("alpha") + " --cap 50" * sweep.base.control
    for view in VIEWS:
        status, out, _ = command(f"{line} --view {view}")
        if view not in sweep.views:
            assert status == 2
        else:
            assert status == 0 and out.isascii() and "Best" in out and "?" not in out


def test_help_and_version(command):
    assert command("--version")[:2] == (0, f"tracetui {tracetui.__version__}\n")
    assert all(preset in command("sweep --help")[1] for preset in PRESETS)
    assert "with your rights" in command("check --help")[1]
    for name in ("", "sweep", "steps", "returns", "check"):
        status, out, _ = command(f"{name} --help")
        assert status == 0 and "examples:" in out and out.isascii()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("sweep --alpha 0:1:1e-12", "limit"),
        ("sweep --alpha nan", "finite"),
        ("sweep --lambda 1.5", "between 0 and 1"),
        ("sweep --runs 0", "--runs"),
        ("sweep --runs 1000000000000", "--runs"),
        ("sweep --jobs 0", "--jobs"),
        ("sweep fig1", "not a preset"),
        ("sweep --lamda 1", "--lamda"),
        ("sweep --lamda=1", "did you mean --lambda?"),
        ("sweep --lambda 0, 0.5", "without spaces"),
        ("sweep --output plot.jpg", "use .csv"),
        ("check mine.py --output marks.tex", "use .csv, .json or .txt"),
        ("steps --output table.tex --format markdown", "does not go with"),
        ("returns --step 1000000000", "the run ends near step"),
        ("returns --step 1000000 --lambda 0:1:0.001", "limit"),
        ("returns --lambda 0:1:0.0001", "limit"),
        ("returns --lambda 0,1 --method n-step", "takes --n"),
        ("--tab sweep --steer R", "no meaning"),
        ("sweep --walks gone.txt", "no such file"),
        ("sweep --output gone/out.csv", "cannot write"),
        ("sweep --output out.csv --format json", "does not go with"),
        ("steps --method n-step --trace dutch", "has no trace"),
        ("steps --task '\x1b[2J'", r"\x1b[2J"),
        ("--speed fast", "--speed"),
        ("--theme pink", "dark, light"),
        (f"--task gym:{TAXI}", "no map"),
        ("swep", "swep"),
        ("swep", "did you mean sweep?"),
        ("", "tracetui sweep"),
        ("check", "--template"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(line, cause, command):
    status, out, err = command(line)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err and "\x1b" not in err
    assert not list(Path().iterdir())


def test_an_ending_picks_the_format_and_an_input_is_never_overwritten(command, monkeypatch):
    Path("walks.csv").write_text("3,4,5,6\n")
    assert command("steps --task walk5 --walks walks.csv --output log.json")[:2] == (0, "")
    assert len(strict_json(Path("log.json").read_text())["steps"]) == 3
    assert command("steps --task walk5 --walks walks.csv --output walks.csv")[0] == 2
    monkeypatch.setenv("HOME", str(Path.cwd()))
    assert command("steps --task walk5 --walks=~/walks.csv --output=~/walks.csv")[0] == 2
    assert Path("walks.csv").read_text() == "3,4,5,6\n"


def test_a_closed_pipe_ends_quietly():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*TRACETUI, "steps", "--episodes", "1000000"], **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize(("ending", "status"), [("\x03", 130), (signal.SIGTERM, 143)])
def test_an_interrupted_sweep_keeps_the_old_file_and_leaves_no_worker(ending, status):
    Path("out.csv").write_text("old")
    words = ["sweep", "--runs", "1000000", "--jobs", "2", "--output", "out.csv"]
    with Terminal([*TRACETUI, *words]) as terminal:
        terminal.see(r"\[\.+\] +\d+% .* s left")
        workers = descendants(terminal.process.pid)
        terminal.send(ending) if ending == "\x03" else terminal.process.send_signal(ending)
        assert terminal.status() == status and "Traceback" not in terminal.text
    assert workers
    wait_until(lambda: not any(map(alive, workers)))
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"out.csv": "old"}


def test_a_worker_that_dies_gets_one_line():
    with Terminal([*TRACETUI, "sweep", "--runs", "1000000", "--jobs", "2"]) as terminal:
        terminal.see("s left")
        os.kill(descendants(terminal.process.pid)[0], signal.SIGKILL)
        assert terminal.status() == 2
        assert "worker died" in terminal.text and "Traceback" not in terminal.text


@pytest.mark.parametrize(
    "line",
    [
        "steps --states 2000 --episodes 1 --output out.csv",
        "steps --states 2000 --output out.png",
        "returns --step 90000000",
    ],
)
def test_long_work_shows_its_progress(line):
    with Terminal([*TRACETUI, *line.split()]) as terminal:
        terminal.see(r"\[#*\.+\] +\d+% .* s left")


def test_the_terminal_s_real_width_beats_a_stale_variable(monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    with Terminal([*TRACETUI, "sweep", "--runs", "2"], size=(100, 50)) as terminal:
        terminal.see("Best")
        assert max(len(line.rstrip()) for line in terminal.text.split("\n")) == 100


def test_a_csv_sweep_works_out_neither_the_command_nor_the_lead(command, monkeypatch):
    monkeypatch.setattr(Sweep, "non_default_options", pytest.fail)
    monkeypatch.setattr(SweepResult, "lead", property(pytest.fail))
    assert command("sweep --runs 2 --format csv")[0] == 0


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("", "It leads λ 0.5 by 3.7 standard errors."),
        ("--lambda 0.7,0.8 --runs 30", "too close to call"),
        ("--lambda 0 --trace replacing,accumulating", "It ties with accumulating."),
        ("--episodes 7", "RMS error against α, mean over 7 episodes"),
        ("--runs 3 --seed 23", "by 2.8 standard errors, but 3 runs are too few to tell"),
        ("--score last", "RMS error against α, after episode 10"),
        ("--method td,n-step,batch --runs 2", "TD(λ), n-step TD and batch TD(λ) on walk19"),
        ("--task car --runs 1 --episodes 1 --cap 9", "steps against α×tilings, in episode 1"),
        ("--task example6.4", "RMS error from the implied values"),
        ("--view heat", "RMS error, mean over 10 episodes"),
        ("--lambda 0:1:0.05 --runs 2", "of 21 curves)"),
        ("--trace accumulating --lambda 1 --alpha 1", "No cell learned."),
    ],
)
def test_what_a_sweep_says_of_itself(options, said, command):
    assert said in " ".join(command(f"sweep {options}")[1].split())


def test_only_none_and_all_are_0_and_100_percent():
    assert [*map(percent, (0, 0.001, 0.5, 0.999, 1))] == ["0%", "<1%", "50%", ">99%", "100%"]


def test_a_preset_s_note_is_shown_only_while_its_options_stand():
    assert preset_note(make_sweep("control", {})) == PRESETS["control"].note != ""
    assert preset_note(make_sweep("control", {"lam": (0.9,)})) == ""


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("steps --steps 4", None),
        ("sweep sweep sweep", None),
        ("steps --lamda 1", "--lambda"),
        ("steps alpha=1", "--alpha"),
        ("--steps 4", "--step"),
        ("sweeps", "sweep"),
    ],
)
def test_only_a_likely_word_is_suggested(line, meant, command):
    status, _, err = command(line)
    assert status == 2 and re.findall(r"did you mean (.*)\?", err) == ([meant] if meant else [])
