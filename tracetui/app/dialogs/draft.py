"""What the form holds before it is applied: the edits, and the fields that follow from them."""

from contextlib import suppress

from tracetui.app.pages.page import Page
from tracetui.errors import Refusal
from tracetui.settings.options import OPTIONS


class FormDraft:
    def __init__(self, page: Page) -> None:
        self._page = page
        self.settings, self.texts = page.settings, page.form()
        self.edits: dict[str, str] = {}
        self._refused: set[str] = set()

    def applies(self, name: str) -> bool:
        return name in self._refused or self.settings.applies(name)

    def take(self, texts: dict[str, str]) -> None:
        """A new edit that is refused stays, to be corrected. An older one gives way to it."""
        new = {name: text for name, text in texts.items() if text != self.texts[name]}
        if not new:
            return
        kept = new.keys() | self._refused
        self.edits |= new
        accepted = self._accepted(self.edits)
        self.edits = {
            name: text for name, text in self.edits.items() if name in accepted or name in kept
        }
        self.settings, follow = self._page.preview(accepted)
        for name in self._refused - new.keys():  # a mistake in a field that has since gone
            if name not in accepted and not self.settings.applies(name):
                self.edits.pop(name, None)
        self._refused = self.edits.keys() - accepted.keys()
        self.texts = follow | {name: self.edits[name] for name in self._refused}

    def _accepted(self, edits: dict[str, str]) -> dict[str, str]:
        """All the edits if they go together, or else each that fits those above it in the form."""
        with suppress(Refusal):
            self._page.preview(edits)
            return edits
        accepted: dict[str, str] = {}
        for name in (name for name in OPTIONS if name in edits):
            with suppress(Refusal):
                self._page.preview(accepted | {name: edits[name]})
                accepted[name] = edits[name]
        return accepted
