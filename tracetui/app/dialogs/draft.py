"""What the form holds before it is applied: the edits, and the fields that follow from them."""

from contextlib import suppress

from tracetui.app.pages.page import Page
from tracetui.errors import Refusal
from tracetui.settings.options import OPTIONS


class Draft:
    def __init__(self, page: Page) -> None:
        self._page = page
        self.settings, self.texts = page.settings, page.form()
        self._typed: dict[str, str] = {}
        self._refused: set[str] = set()

    def applies(self, name: str) -> bool:
        return name in self._refused or self.settings.applies(name)

    @property
    def edits(self) -> dict[str, str]:
        """A task that is picked brings settings that work, unless others are typed."""
        return self._page.suggestions(self._typed.get("task", "")) | self._typed

    def take(self, texts: dict[str, str], picked: str | None = None) -> None:
        """A new edit that is refused stays, to be corrected. An older one gives way to it."""
        new = {
            name: text for name, text in texts.items() if text != self.texts[name] or name == picked
        }
        if not new:
            return
        kept = new.keys() | self._refused
        self._typed |= new
        accepted = self._accepted(self.edits)
        self._typed = {
            name: text for name, text in self._typed.items() if name in accepted or name in kept
        }
        self.settings, follow = self._page.preview(accepted)
        for name in self._refused - new.keys():  # a mistake in a field that has since gone
            if name not in accepted and not self.settings.applies(name):
                self._typed.pop(name, None)
        self._refused = self._typed.keys() - accepted.keys()
        self.texts = follow | {name: self._typed[name] for name in self._refused}

    def _accepted(self, edits: dict[str, str]) -> dict[str, str]:
        """All of them or, failing that, each that goes with those above it in the form."""
        with suppress(Refusal):
            self._page.preview(edits)
            return edits
        accepted: dict[str, str] = {}
        for name in (name for name in OPTIONS if name in edits):
            with suppress(Refusal):
                self._page.preview(accepted | {name: edits[name]})
                accepted[name] = edits[name]
        return accepted
