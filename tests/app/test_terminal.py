"""The real program in a pseudo-terminal: what a plain Textual app gets wrong."""

import os
import re
import shlex
import signal
import subprocess
import sys
import termios
import time
from pathlib import Path

import pytest

from tests.terminal import TRACETUI, Terminal, alive, app, descendants, stat, wait_until
from tracetui.app.terminal.flow_control import IN_FLIGHT, FlowControl
from tracetui.app.terminal.input_bytes import ESCAPE_KEY, split_input
from tracetui.drawing.marks.ansi import RESET

LONG_SWEEP = "--tab sweep --states 301"
pytestmark = pytest.mark.skipif(not os.path.exists("/proc/self"), reason="these read /proc")


def workers_of(terminal):
    terminal.see("esc cancels")
    return terminal.until(lambda: descendants(terminal.process.pid))


@pytest.mark.parametrize(
    ("ending", "status"), [("q", 0), ("\x03", 0), ("o\x03", 0), (signal.SIGTERM, 143)]
)
def test_ending_in_mid_sweep_restores_the_terminal_and_leaves_no_worker(ending, status):
    with app(LONG_SWEEP) as terminal:
        workers = workers_of(terminal)
        terminal.send(ending) if isinstance(ending, str) else terminal.process.send_signal(ending)
        assert terminal.status() == status and terminal.restored
    wait_until(lambda: not any(map(alive, workers)))


@pytest.mark.parametrize("ignore_hup", [False, True])
def test_a_hang_up_ends_the_app_and_its_worker(ignore_hup):
    with app(LONG_SWEEP, ignore_hup=ignore_hup) as terminal:
        everyone = [terminal.process.pid, *workers_of(terminal)]
        terminal.hang_up()
        wait_until(lambda: not any(map(alive, everyone)))


def test_sigterm_ends_it_even_when_nothing_reads_its_output():
    with app("--speed max --episodes 100000", answers=False) as terminal:
        terminal.see("playing")
        termios.tcflow(terminal.slave, termios.TCOOFF)
        terminal.process.terminate()
        wait_until(lambda: not alive(terminal.process.pid))
        assert termios.tcgetattr(terminal.slave) == terminal.modes_before


def test_a_worker_that_dies_gives_a_message_and_the_app_goes_on():
    with app(LONG_SWEEP) as terminal:
        os.kill(workers_of(terminal)[0], signal.SIGKILL)
        terminal.see("worker died")
        terminal.send("p")
        terminal.see("1.497e35")


def test_it_needs_a_terminal():
    done = subprocess.run(TRACETUI, capture_output=True, stdin=subprocess.DEVNULL, check=False)
    assert done.returncode == 2 and b"tracetui sweep" in done.stderr
    with app(env={"TERM": "dumb"}) as terminal:
        assert terminal.status() == 2
        assert b"tracetui sweep" in terminal.raw and b"\x1b" not in terminal.raw


def test_paused_it_sends_nothing_and_does_not_wake():
    with app("--paused") as terminal:
        terminal.see("paused")
        terminal.quiet(1)
        ticks = stat(terminal.process.pid)[11:13]
        assert terminal.read_for(0.5) == 0
        assert sum(map(int, stat(terminal.process.pid)[11:13])) <= sum(map(int, ticks)) + 5


def test_stray_bytes_old_mouse_reports_and_split_sequences():
    with app("--paused", size=(120, 24)) as terminal:
        terminal.see("paused")
        terminal.send(b"\xff\x1b[M#\xd0\x22\x1b[99999999999999999999u")
        terminal.read_for(0.1)
        for piece in (b"\x1b[", b"C"):  # the right arrow
            terminal.send(piece)
            terminal.read_for(0.2)
        terminal.see("step 1 ")


def test_keys_that_arrive_together_reach_the_screens_that_they_open():
    with app("--paused") as terminal:
        terminal.see("paused")
        terminal.send("s?\x1bso\x1bsxquick.csv\r")
        terminal.see("step 3 ")
        terminal.until(Path("quick.csv").exists)


def test_a_sequence_is_held_until_it_is_whole():
    assert split_input(b"s\x1b") == (b"s", b"\x1b")
    assert split_input(b"\x1b[1;") == (b"", b"\x1b[1;")
    assert split_input(b"\x1bq") == (ESCAPE_KEY + b"q", b"")
    assert split_input(b"\x1b[M \xd0\x22") == (b"\x1b[<0;176;2M", b"")


def test_frames_wait_until_the_terminal_has_had_the_ones_before():
    flow = FlowControl()
    for now in (0, 1):
        flow.sent(IN_FLIGHT + 1, now, animation=True)
        assert flow.should_ask(now)
        flow.ask(now)
        flow.answered(1)  # the first question's, and then the same again
    assert flow.wait(2, for_a_key=False) > 0 and flow.wait(2, for_a_key=True) == 0
    assert not flow.should_ask(2) and flow.should_ask(5)  # that answer may have been lost
    flow.ask(5)
    flow.answered(3)
    assert flow.wait(5, for_a_key=False) == 0 and flow.unanswered is None


def test_animation_pays_for_all_its_bytes_and_a_key_does_not():
    flow = FlowControl(2)
    flow.sent(8000, 0, animation=False)
    assert flow.wait(0, for_a_key=False) == pytest.approx(0.3)
    flow.sent(8000, 1, animation=True)
    flow.sent(10, 1, animation=False)
    assert flow.wait(1, for_a_key=False) == pytest.approx(4)


@pytest.mark.parametrize(
    ("options", "env", "most"),
    [("", {}, 10_000), ("--bandwidth 1", {}, 1000), ("", {"TRACETUI_BANDWIDTH": "1"}, 1000)],
)
def test_animation_keeps_to_its_bandwidth(options, env, most):
    """A busy machine can only send less. A frame or two are allowed for the window's edges."""
    flat_out = f"--speed max --episodes 100000 --panels walker,trace,value {options}"
    with app(flat_out, size=(160, 50), env=env) as terminal:
        terminal.see(r"episode \d\d")
        began = time.perf_counter()
        sent = terminal.read_for(2.5)
        assert sent < most * (time.perf_counter() - began) + 8000


def test_flat_out_it_draws_ten_frames_a_second_however_fast_the_link():
    with app("--speed max --episodes 1000000 --bandwidth 10000") as terminal:
        terminal.see(r"ep \d\d")
        seen, began = len(terminal.raw), time.perf_counter()
        terminal.read_for(2)
        frames = terminal.raw[seen:].count(RESET.encode())  # each ends in one
        assert 0 < frames < 10 * (time.perf_counter() - began) + 10


def test_frames_stop_while_the_terminal_has_not_had_the_last_ones():
    with app("--speed max --episodes 100000 --bandwidth 1000") as terminal:
        terminal.see(r"ep \d\d")
        terminal.answers = False
        terminal.quiet(1)
        assert "playing" in terminal.text


@pytest.mark.parametrize("link", [{"delay": 1.5}, {"rate": 3000}])
def test_no_cursor_report_reaches_the_shell(link):
    script = f"{shlex.join(TRACETUI)} --speed max --episodes 100000; stty raw; echo left; cat -v"
    with Terminal(["sh", "-c", script], **link) as terminal:
        terminal.see(r"ep \d\d")
        terminal.send("q")
        terminal.until(lambda: b"left" in terminal.raw and terminal.settled)
        terminal.send("end")
        terminal.until(lambda: terminal.raw.endswith(b"end"))
        assert b"R" not in terminal.raw.rpartition(b"\x1b[?1049l")[2]


@pytest.mark.parametrize("keys", ["", "?"])
def test_ctrl_l_redraws(keys):
    with app("--paused") as terminal:
        terminal.see("paused")
        terminal.send(keys)
        terminal.see("Help" if keys else "paused")
        terminal.quiet()
        clean = terminal.text
        os.write(terminal.slave, b"\x1b[9;1HBroadcast message from root")
        terminal.see("Broadcast")
        terminal.send("\x0c")
        terminal.until(lambda: terminal.text == clean)


def test_ctrl_z_suspends_and_fg_redraws():
    with Terminal(["bash", "--norc", "--noediting", "-i"], env={"HISTFILE": ""}) as terminal:
        terminal.send(f"{shlex.join(TRACETUI)} --paused --step 7\n")
        terminal.see("1 Walk")
        terminal.send("\x1a")
        terminal.see("Stopped")
        assert terminal.restored
        terminal.send("bg; sleep 0.3; clear; echo cle''ared\n")
        terminal.see("cleared")
        assert terminal.restored
        terminal.send("fg\n")
        terminal.see("1 Walk.*step 7")
        terminal.send("s")
        terminal.see("step 8")


def test_ctrl_z_with_no_shell_to_return_to_does_not_hang():
    with app("--paused") as terminal:
        terminal.see("paused")
        terminal.send("\x1a")
        terminal.until(lambda: terminal.raw.count(b"\x1b[?1049h") == 2)
        terminal.send("s")
        terminal.see("step 1")


def test_variables_that_mislead_textual():
    env = {"TERM": "foot", "NO_COLOR": "", "LINES": "10", "COLUMNS": "200"}
    with app("--paused", env=env) as terminal:
        terminal.see("paused")
        terminal.until(lambda: "q quit" in terminal.text.split("\n")[23])
        terminal.send("?")
        corner = terminal.see("╭").start()
        assert terminal.screen.buffer[corner // 81][corner % 81].fg == "87d7ff"
        terminal.send("\x1bs")
        terminal.see("step 1")


def tour_of_the_screens(terminal):
    terminal.see("paused")
    for keys, sign in [("ee?", "Help"), ("\x1bo", "Options"), ("\x1b:", "Search")]:
        terminal.send(keys)
        terminal.see(sign)
        terminal.quiet(0.1)
    terminal.send("\x1b")
    terminal.until(lambda: "Search" not in terminal.text)
    for key, sign in zip("2345", ["Best", "accumulating", "n-step returns", "greedy"], strict=True):
        terminal.send(key)
        terminal.see(sign)
    return bytes(terminal.raw)


@pytest.mark.parametrize(
    ("options", "env"),
    [("--glyphs ascii", {}), ("", {"TRACETUI_GLYPHS": "ascii"}), ("", {"LC_ALL": "C"})],
)
def test_every_byte_is_ascii(options, env):
    with app(f"--paused {options}", env=env) as terminal:
        sent = tour_of_the_screens(terminal)
    assert sent.isascii() and b"\\u" not in sent


def test_blocks_use_no_braille():
    with app("--paused --glyphs blocks") as terminal:
        assert not re.search("[⠀-⣿]", tour_of_the_screens(terminal).decode(errors="ignore"))


@pytest.mark.parametrize(
    ("env", "allowed"),
    [
        ({"TERM": "xterm"}, r"[34][0-7]|9[0-7]|10[0-7]"),
        ({"TERM": "screen", "TRACETUI_THEME": "light"}, r"[34][0-7]|9[0-7]|10[0-7]"),
        ({"NO_COLOR": "1"}, ""),
    ],
)
def test_it_keeps_to_the_terminals_colours(env, allowed):
    with app("--paused", env=env) as terminal:
        pens = re.findall(r"\x1b\[([\d;]+)m", tour_of_the_screens(terminal).decode(errors="ignore"))
        cells = [cell for row in terminal.screen.buffer.values() for cell in row.values()]
    for code in set(";".join(pens).split(";")):
        assert re.fullmatch(f"0|1|2|22|7|27|39|49|{allowed}", code)
    assert all(cell.fg != cell.bg or cell.fg == "default" for cell in cells)


def test_the_mouse_works_unless_it_is_turned_off():
    with app("--paused") as terminal:
        x = terminal.see("3 Compare").start() + 1
        terminal.send(f"\x1b[<0;{x};1M\x1b[<0;{x};1m")
        terminal.see("accumulating")
    with app("--paused --no-mouse") as terminal:
        terminal.see("paused")
        assert b"\x1b[?1000h" not in terminal.raw


def test_a_double_click_in_one_packet_closes_the_palette_once():
    with app("--paused", size=(100, 30)) as terminal:
        terminal.see("paused")
        terminal.send(":")
        terminal.see("Search")
        terminal.send("\x1b[<0;50;30M\x1b[<0;50;30m" * 2)
        terminal.until(lambda: "Search" not in terminal.text)
        terminal.send("q")
        assert terminal.status() == 0


def test_resizes_and_dialogs_leave_nothing_behind():
    with app("--paused --step 300") as terminal:
        terminal.see("step 300")
        terminal.until(lambda: "%" not in terminal.text)  # the background sweep is done
        terminal.quiet()
        first = terminal.text
        for size, keys in [((20, 6), "?"), ((300, 80), "\x1bo"), ((80, 24), "")]:
            terminal.resize(*size)
            terminal.send(keys)
            terminal.quiet()
        terminal.see("Options")
        before = len(terminal.raw)
        terminal.send("\x1b")
        terminal.until(lambda: terminal.text == first)
        assert len(terminal.raw) - before < 8000


def test_it_asks_only_for_what_it_uses():
    with app("--paused") as terminal:
        terminal.see("paused")
        terminal.send("q")
        assert terminal.status() == 0
    assert not re.search(rb"\x1b\[([<>=]\d*u|\?(2048|1003|1004|1016))", terminal.raw)
    assert b"\x1b[?1000h" in terminal.raw


def test_escape_waits_for_the_terminal_s_answer_and_not_for_a_timer():
    patient = "from tracetui.app.terminal import input_bytes; input_bytes.ESCAPE_SECONDS = 1e9"
    script = f"{patient}; from tracetui.cli.main import main; main(['--paused'])"
    with Terminal([sys.executable, "-c", script]) as terminal:
        terminal.see("paused")
        terminal.send("?")
        terminal.see("Help")
        terminal.send("\x1b")
        terminal.until(lambda: "Help" not in terminal.text)
        terminal.send("\x1b")
        time.sleep(0.2)  # the link holds up the rest of the right arrow, and all behind it
        terminal.send("[C")
        terminal.see("step 1")


LATIN_1 = """
import locale, sys
locale.getencoding = lambda: "ISO-8859-1"
from tracetui.cli.main import main
main(sys.argv[1:])
"""


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        ("sweep --runs 2", b"lambda 0.9"),
        ("sweep --runs 2 --glyphs braille", "λ 0.9".encode()),
        ("steps --task cafe.csv --format csv", b"caf\xe9,"),
        ("steps --task cafe.csv --start tea", b"'caf\xe9'"),
    ],
)
def test_the_command_line_speaks_the_locale_s_encoding(words, shown):
    Path("cafe.csv").write_text("from,to,probability,reward\ncafé,end,1,1\n", "utf-8")
    with Terminal([sys.executable, "-c", LATIN_1, *words.split()]) as terminal:
        terminal.status()
        assert shown in terminal.raw
