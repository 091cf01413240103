"""The real app in a pseudo-terminal at 120×40: bytes, latency, CPU, start-up and memory."""

import os
import random
import re
import shutil
import signal
import statistics
import subprocess
import sys
import time
from pathlib import Path

from tests.benchmarks.report import figure, section
from tests.terminal import TRACETUI, Terminal, app, stat

SIZE = (120, 40)
LONG = "--episodes 1000000"
FOUR = " ".join(f"--learner lambda={lam}" for lam in (0, 0.5, 0.9, 1))
KILOBYTES = 10
TABS = {
    "Walk": "",
    "Compare, four learners": f"--tab compare {FOUR}",
    "Returns": "--tab returns",
    "Control": "--task maze",
    "Control, the car": "--task car",
}
EMPTY_APP = """
import numpy
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self): yield Static("tracetui")
Empty().run()
"""
# The same app and frame rate, drawn by Textual used well: it is told which cells have changed.
TEXTUAL_USED_WELL = """
from textual.app import App
from textual.geometry import Region
from tracetui.app.terminal.driver import TerminalDriver
from tracetui.app.tui import TraceApp
from tracetui.cli.main import main

def show_picture(app, animation):
    old, new = getattr(app, "shown", None), app.picture.canvas
    app.shown, regions = new, []
    if old is None or (old.width, old.height) != (new.width, new.height):
        return app.picture.refresh()
    for y in range(new.height):
        cells = zip(old.chars[y], new.chars[y], old.inks[y], new.inks[y])
        if changed := [x for x, (a, b, c, d) in enumerate(cells) if a != b or c != d]:
            regions.append(Region(changed[0], y, changed[-1] - changed[0] + 1, 1))
    if regions:
        app.picture.refresh(*regions)

TraceApp._display, TraceApp.show_picture = App._display, show_picture
TerminalDriver.wait = lambda self, for_a_key: 0
main()
"""
TMUX = ["tmux", "-f", os.devnull, "-L", f"tracetui-bench-{os.getpid()}"]


def started(options, command=TRACETUI, **link):
    terminal = Terminal([*command, *options.split()], SIZE, **link)
    terminal.until(lambda: b"Walk" in terminal.raw)
    terminal.read_for(2)
    return terminal


def under_tmux():
    section("Under tmux, which hides the link: the Walk tab, flat out")
    for rate, options in [(32_000, ""), (8_000, ""), (8_000, "--bandwidth 3")]:
        try:
            in_tmux = [*TMUX, "new-session", *TRACETUI]
            with started(f"{LONG} --speed max {options}", in_tmux, rate=rate) as terminal:
                terminal.read_for(5)
                name = f"{rate // 1000} kB/s link, {options or 'default bandwidth'}: pause"
                figure(name, pause_takes(terminal, 3), "ms")
        finally:
            subprocess.run([*TMUX, "kill-server"], check=False)
            time.sleep(0.5)


def step_of(terminal):
    terminal.send(" ")
    terminal.quiet()
    step = int(terminal.see(r"paused.* step ([\d,]+)")[1].replace(",", ""))
    terminal.send(" ")
    return step


def cpu_seconds(terminal):
    return sum(map(int, stat(terminal.process.pid)[11:13])) / os.sysconf("SC_CLK_TCK")


def megabytes(terminal):
    status = Path(f"/proc/{terminal.process.pid}/status").read_text()
    return int(re.search(r"VmRSS:\s+(\d+)", status)[1]) / 1000


def key_to_paint(terminal, presses=40):
    """The 95th percentile, in ms. The key's answer is a message, found in the raw bytes."""
    times = []
    for _ in range(presses):
        terminal.read_for(random.uniform(0.02, 0.06))
        seen, began = len(terminal.raw), time.perf_counter()
        terminal.send("~")
        terminal.until(lambda seen=seen: b"~" in terminal.raw[seen:])
        times.append(1000 * (time.perf_counter() - began))
        terminal.send("!")
        terminal.until(lambda seen=seen: b"!" in terminal.raw[seen:])
    return statistics.quantiles(times, n=20)[-1]


def pause_takes(terminal, presses=5):
    """The longest, in ms, from the key to the word "paused" arriving."""
    times = []
    for _ in range(presses):
        seen, began = len(terminal.raw), time.perf_counter()
        terminal.send(" ")
        terminal.until(lambda seen=seen: b"paused" in terminal.raw[seen:])
        times.append(1000 * (time.perf_counter() - began))
        terminal.read_for(0.3)
        terminal.send(" ")
        terminal.read_for(random.uniform(0.8, 1.1))
    return max(times)


def first_frame(command):
    with Terminal(command, SIZE) as terminal:
        terminal.until(lambda: b"tracetui" in terminal.raw)
        return time.perf_counter() - terminal.began


def playing(name, options):
    section(f"On the wire: {name}")
    with started(f"{options} {LONG} --speed 30") as terminal:
        cpu = cpu_seconds(terminal)
        figure("30 steps/s", terminal.read_for(10) / 10_000, "kB/s", at_most=KILOBYTES)
        figure("30 steps/s, CPU", (cpu_seconds(terminal) - cpu) * 10, "%")
        figure("30 steps/s, key to paint, p95", key_to_paint(terminal), "ms", at_most=50)
    with started(f"{options} {LONG} --speed max") as terminal:
        first = step_of(terminal)
        figure("flat out", terminal.read_for(4) / 4000, "kB/s", at_most=KILOBYTES)
        fewest = None if "car" in options else 20_000
        figure("flat out", (step_of(terminal) - first) / 4, "steps/s", at_least=fewest)
        figure("flat out, key to paint, p95", key_to_paint(terminal), "ms", at_most=50)
    for speed in ("30", "max"):
        with started(f"{options} {LONG} --speed {speed}", rate=32_000) as terminal:
            figure(f"32 kB/s link, speed {speed}: pause", pause_takes(terminal), "ms", at_most=250)


def run():
    for name, options in TABS.items():
        playing(name, options)

    section("On the wire: the Walk tab, by Textual's refresh(*changed_regions) (the baseline)")
    baseline = [sys.executable, "-c", TEXTUAL_USED_WELL]
    with started(f"{LONG} --speed 30", baseline) as terminal:
        figure("30 steps/s", terminal.read_for(10) / 10_000, "kB/s")
    with started(f"{LONG} --speed 30", baseline, rate=32_000) as terminal:
        queued = terminal.backlog / 32_000
        figure("32 kB/s link, after 2 s of play: queued ahead of a key", queued, "s")

    if shutil.which("tmux"):
        under_tmux()

    section("With no options and no keys")
    with app(size=SIZE) as terminal:
        terminal.see(r"RMS (?!0\.548)\d")
        figure("to the first reward", time.perf_counter() - terminal.began, "s", at_most=6)
        terminal.see("episode 11 ")
        seconds = time.perf_counter() - terminal.began
        figure("to the end of ten episodes", seconds, "s", at_most=60)
        figure("on the wire", len(terminal.raw) / seconds / 1000, "kB/s", at_most=KILOBYTES)

    section("At rest and under load")
    with started(f"{LONG} --speed max", rate=8_000) as terminal:
        figure("8 kB/s link, flat out: pause", pause_takes(terminal), "ms")
    with started("--paused") as terminal:
        terminal.send("23451")
        terminal.quiet(1.5)
        cpu = cpu_seconds(terminal)
        figure("paused, every tab opened", terminal.read_for(5), "bytes", at_most=0)
        figure("paused, CPU", (cpu_seconds(terminal) - cpu) * 20, "%", at_most=0.5)
    with started(f"--paused {LONG} --step 100000000") as terminal:
        figure("during a long replay, key to paint, p95", key_to_paint(terminal), "ms", at_most=50)
    with started("--tab sweep --states 301") as terminal:
        figure("during a large sweep, key to paint, p95", key_to_paint(terminal), "ms", at_most=50)
        began = time.perf_counter()
        terminal.process.send_signal(signal.SIGTERM)
        terminal.until(lambda: terminal.process.poll() is not None)
        figure("SIGTERM in mid-sweep to exit", time.perf_counter() - began, "s", at_most=1)
    with started("--tab sweep --states 301", ignore_hup=True) as terminal:
        began = time.perf_counter()
        terminal.hang_up()
        terminal.process.wait()
        figure("hang-up in mid-sweep to exit", time.perf_counter() - began, "s", at_most=1)

    commands = [[sys.executable, "-m", "tracetui"], [sys.executable, "-c", EMPTY_APP]]
    ours, empty = map(min, zip(*([*map(first_frame, commands)] for _ in range(9)), strict=True))
    note = f"{ours:.2f} s against {empty:.2f} s"
    figure("first frame, against an empty app", ours / empty, "x", at_most=1.3, note=note)

    with started(f"{LONG} --speed max") as terminal:
        first, early = step_of(terminal), megabytes(terminal)
        while step_of(terminal) < first + 1_000_000:
            terminal.read_for(3)
        growth = megabytes(terminal) / early
        figure(
            "memory after a million more steps", growth, "x", at_most=1.1, note=f"{early:.0f} MB"
        )
