"""Saves the screen, its data or its walk, and shows the command that reproduces it."""

import asyncio
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.widget import Widget
from textual.widgets import Input, Static

from tracetui.app.dialogs.dialog import Dialog
from tracetui.app.pages.page import FileKind
from tracetui.app.status import sentence
from tracetui.app.workspace import Workspace
from tracetui.drawing.marks.canvas import Canvas
from tracetui.drawing.marks.svg import as_svg
from tracetui.drawing.marks.theme import Theme
from tracetui.errors import Refusal, inert, quoted
from tracetui.files import same_file, write_file
lazy from tracetui.app.tour.slides import with_slide

TOUR = ".toml"
QUICK_SAVE_SECONDS = 0.5


class ExportDialog(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "kind(-1)", priority=True),
        Binding("down", "kind(1)", priority=True),
    ]

    def __init__(self, workspace: Workspace, canvas: Canvas, theme: str) -> None:
        super().__init__("Export", "↑↓ kind · enter save · esc cancel", canvas.look.glyphs)
        self._workspace = workspace
        self._kinds = {
            ".svg": FileKind("the screen, as a picture", lambda: [as_svg(canvas, Theme(theme))]),
            **workspace.page.file_kinds(),
            TOUR: FileKind("a slide, added to a tour of your own", self._with_slide),
        }
        self._saving_as = self._may_replace = ""
        self._saving = asyncio.Lock()
        self._cancelled = threading.Event()

    def contents(self) -> Iterable[Widget]:
        yield self.words("This command reproduces the screen:")
        yield self.words(inert(self._workspace.page.command()), "command")
        yield Static(id="kinds")
        page = self._workspace.page
        ending = next(iter(page.file_kinds())) if page.mode_keys else ".svg"
        yield self.field("file", "file", f"tracetui-{self._workspace.tab}{ending}")
        yield self.words("", "hint")

    @property
    def _file(self) -> str:
        return self.query_one(Input).value.strip()

    @property
    def _ending(self) -> str:
        return os.path.splitext(self._file)[1].lower()

    def on_input_changed(self) -> None:
        self._may_replace = ""
        lines = (
            Text(
                f" {ending:6}{kind.description} ", "bold reverse" if ending == self._ending else ""
            )
            for ending, kind in self._kinds.items()
        )
        self.query_one("#kinds", Static).update(Text("\n").join(lines))
        self.hint("The name's ending picks what is saved.")

    def action_kind(self, direction: int) -> None:
        endings = list(self._kinds)
        at = endings.index(self._ending) + direction if self._ending in endings else 0
        entry = self.query_one(Input)
        entry.value = os.path.splitext(self._file)[0] + endings[at % len(endings)]

    async def on_input_submitted(self) -> None:
        if not self._saving.locked():
            await self._saving.acquire()
            self.run_worker(self._save(self._file, self._ending))
            # Keys typed ahead are for the tab, so they wait. Only a long save can be cancelled.
            with suppress(TimeoutError):
                async with asyncio.timeout(QUICK_SAVE_SECONDS), self._saving:
                    pass

    async def _save(self, name: str, ending: str) -> None:
        self._saving_as = name
        try:
            if ending not in self._kinds:
                raise Refusal(f"the name must end in one of {', '.join(self._kinds)}")
            replaces = ending != TOUR and os.path.lexists(os.path.expanduser(name))
            if replaces and name != self._may_replace:
                self._may_replace = name
                raise Refusal(f"{quoted(name)} exists; press enter again to replace it")
            self.hint("Saving…")
            await asyncio.to_thread(self._write, name, self._kinds[ending])
        except Refusal as refusal:
            self.hint(sentence(refusal), problem=True)
        except Exception as error:  # a file is never worth the session
            self.hint(f"Cannot write {quoted(name)}: {inert(str(error) or repr(error))}.", True)
        else:
            self._workspace.do_say(
                f"{'Added a slide to' if ending == TOUR else 'Saved'} {quoted(name)}."
            )
            self.action_close()
        finally:
            self._saving.release()

    def _with_slide(self) -> bytes:
        return with_slide(self._saving_as, self._workspace.page.opening())

    def _write(self, name: str, kind: FileKind) -> None:
        content = kind.content()
        chunks = [content] if isinstance(content, bytes) else content
        revised = kind is self._kinds[TOUR] or same_file(name, kind.revises)
        write_file(name, self._until_cancelled(chunks), revised)

    def _until_cancelled(self, chunks: Iterable[str | bytes]) -> Iterator[str | bytes]:
        for chunk in chunks:
            if self._cancelled.is_set():
                raise Refusal("cancelled")
            yield chunk

    def on_unmount(self) -> None:
        self._cancelled.set()
