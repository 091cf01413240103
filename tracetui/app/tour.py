"""The guided tour: slides from lessons.toml, played on the real tabs."""

import tomllib
from pathlib import Path
from typing import Any

from tracetui.app.captions import Caption
from tracetui.app.opening import ONLY_FOR, Opening, read_opening
from tracetui.drawing.marks.canvas import Canvas

TEXT_LENGTH = 234


class Tour:
    def __init__(self) -> None:
        text = Path(__file__).with_name("lessons.toml").read_text("utf-8")
        self.slides: list[dict[str, Any]] = tomllib.loads(text)["slide"]
        self.titles = list(dict.fromkeys(slide["title"] for slide in self.slides))
        self.index = 0

    @property
    def slide(self) -> dict[str, Any]:
        return self.slides[self.index]

    def opening(self) -> Opening:
        slide = self.slide
        screen = {name: slide.get(name) for name in ("tab", *ONLY_FOR)}
        return read_opening(slide.get("options", {}), screen, slide.get("learners", ()))

    def caption(self, page: object) -> str:
        return Caption(page).format(self.slide["text"])

    def rows(self, canvas: Canvas) -> int:
        """A title, the text and a prompt. The height is the same for every slide."""
        return min(2 + -(-TEXT_LENGTH // max(canvas.width - 2, 1)), canvas.height // 2)

    def draw(self, canvas: Canvas, page: object) -> None:
        slide = self.slide
        title = f"Tour {self.titles.index(slide['title']) + 1}/{len(self.titles)}: {slide['title']}"
        body = canvas.heading([(f" {title} ", "page bold on key")])
        text, prompt = body.rows(body.height - 1)
        text.paragraph(0, self.caption(page))
        last = self.index + 1 == len(self.slides)
        onward = "answer" if slide.get("ask") else "finish" if last else "next"
        keys = [
            ("enter", "key bold"),
            (f" {onward}  ", "dim"),
            ("[", "key bold"),
            (" back  ", "dim"),
        ]
        start = prompt.right(0, [*keys, ("esc", "key bold"), (" leave", "dim")])
        prompt.view(start, 0).clickable(("turn", 1))
        suggestion = "Make a guess first." if slide.get("ask") else f"Try: {slide['try']}"
        prompt.view(0, 0, start - 1).text(1, 0, suggestion, "moved bold")
