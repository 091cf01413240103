"""Delivers keys one at a time, each to the screen that the keys before it have left on top.

A slow link brings several keys in one packet. Textual would hand them all to the same screen, so
what was typed for a form would be taken as commands, and a q in it would quit.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from textual import events
from textual.app import App
from textual.message_pump import MessagePump

ROUNDS = 3
"""A key rises to its binding, whose message rises to the dialog, which then closes or refocuses."""


class Typeahead(asyncio.Queue[events.Key]):
    async def deliver(self, app: App[None], press: Callable[[events.Key], Awaitable[None]]) -> None:
        while True:
            await press(await self.get())
            for _ in range(ROUNDS if len(app.screen_stack) > 1 else 0):
                for node in (app.focused or app.screen).ancestors_with_self:
                    await _catch_up(node)
            self.task_done()


async def _catch_up(node: MessagePump) -> None:
    reached = asyncio.Event()
    waiting = node.call_later(reached.set)
    while waiting and not reached.is_set():
        with suppress(TimeoutError):
            await asyncio.wait_for(reached.wait(), 0.01)
        waiting = node.is_attached  # one that is removed first never answers
