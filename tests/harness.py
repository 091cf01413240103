"""Drives the real app without a terminal: a fake clock, and sweeps that finish at once."""

import asyncio
import shlex
from contextlib import asynccontextmanager
from functools import cache
from time import monotonic

from tests.terminal import PATIENCE
from tracetui.app.sweeps import Sweeps
from tracetui.app.tui import TraceApp
from tracetui.cli.launch import parse_launch
from tracetui.sweeps.runner import run_sweep

sweep_result = cache(run_sweep)


def in_time(waiting):
    return asyncio.wait_for(waiting, PATIENCE)


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


class InstantSweeps(Sweeps):
    def _start(self, job):
        self._report(job, 1.0, sweep_result(job.sweep))


class User:
    def __init__(self, app, pilot, clock):
        self.app, self.pilot, self.clock, self.workspace = app, pilot, clock, app.workspace

    async def press(self, *keys):
        await in_time(self.pilot.press(*keys))
        delivered = asyncio.ensure_future(self.app.typeahead.join())
        give_up = monotonic() + PATIENCE
        while not (await asyncio.wait([delivered], timeout=0.2))[0]:
            assert self.app.return_code is None and monotonic() < give_up, "a key never arrived"
        await self.settle()

    async def fill(self, **fields):
        """Open the form, set its fields, and apply it."""
        await self.press("o")
        for entry in self.app.screen.query("Input"):
            entry.value = str(fields.get(entry.name, entry.value))
        await self.press("enter")

    async def click(self, text):
        y, row = next((y, row) for y, row in enumerate(self.text.split("\n")) if text in row)
        await in_time(self.pilot.click(offset=(row.index(text), y)))
        await self.settle()

    async def wait(self, seconds):
        for _ in range(round(seconds * 40)):
            self.clock.now += 1 / 40
            self._catch_up()
        await self.settle()

    async def save(self, name):
        """Open the export dialog unless it is open, and save to this name."""
        if not self.app.in_dialog:
            await self.press("x")
        dialog = self.app.screen
        dialog.query_one("Input").value = name
        await self.press("enter")
        await self.until(lambda: not dialog._saving.locked())
        await self.settle()

    async def until(self, condition):
        give_up = monotonic() + PATIENCE
        while not condition():
            assert monotonic() < give_up, f"gave up waiting; the screen was:\n{self.text}"
            await self.settle()

    def _catch_up(self):
        give_up = monotonic() + PATIENCE
        while self.app.tick() <= 0:
            assert monotonic() < give_up, "the app never came to rest"

    async def settle(self):
        self._catch_up()
        await in_time(self.pilot.pause())

    @property
    def frame(self):
        return self.workspace.page.player.frames[0]

    @property
    def text(self):
        """What is on the screen, dialogs included."""
        strips = self.app.screen._compositor.render_strips()
        return "".join(strip.text.rstrip() + "\n" for strip in strips)


@asynccontextmanager
async def use(options="", size=(80, 24), sweeps=InstantSweeps, colours=256):
    launch, _ = parse_launch(
        shlex.split(f"{options} --glyphs braille" if "--glyphs" not in options else options)
    )
    clock = Clock()
    app = TraceApp(launch, clock, sweeps, colours)
    app.look = app.look._replace(curves=True)
    # The app's start and end have a limit too. In between, each wait has its own.
    async with asyncio.timeout(PATIENCE) as limit, app.run_test(size=size) as pilot:
        limit.reschedule(None)
        try:
            user = User(app, pilot, clock)
            await user.settle()
            yield user
        finally:
            limit.reschedule(asyncio.get_running_loop().time() + PATIENCE)


def learners(user, name):
    return [getattr(each, name) for each in user.workspace.page.player.learners]
