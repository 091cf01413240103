"""A place in a tour, and the panel that shows its slide's caption."""

import re

from tracetui.app.tour.captions import UNKNOWN, fill
from tracetui.app.tour.slides import BUILT_IN, Slide, read_slides
from tracetui.drawing.marks.canvas import Action, Canvas
from tracetui.errors import Refusal

FEWEST_TEXT_ROWS = 2
CLOSING = "That was the tour. Everything is still yours to play with; ? lists the keys."


class Tour:
    def __init__(self, file: str | None = None, lesson: int = 1) -> None:
        self.slides = read_slides(BUILT_IN if file is None else file)
        self.closing = CLOSING if file is None else "That was the last slide. T starts again."
        titles = [slide.title for slide in self.slides]
        self.starts = [at for at, title in enumerate(titles) if not at or title != titles[at - 1]]
        """The first slide of each lesson, which is a run of slides with one title."""
        if lesson > len(self.starts):
            raise Refusal(f"--lesson: this tour's last is {len(self.starts)}")
        self.index = self.starts[lesson - 1]
        self._tallest: tuple[object, int] = None, 0

    @property
    def slide(self) -> Slide:
        return self.slides[self.index]

    @property
    def lesson(self) -> int:
        """The current lesson, counted from 1."""
        return sum(start <= self.index for start in self.starts)

    def caption(self, page: object) -> str:
        """The slide's text, less any sentence that quotes a sweep which has no results yet."""
        text = fill(self.slide.caption, page)
        job = getattr(page, "job", None)
        if job is None or job.result is not None or UNKNOWN not in text:
            return text
        known = (sentence for sentence in re.split(r"(?<=[.?!]) ", text) if UNKNOWN not in sentence)
        return " ".join([*known, "The numbers come when the sweep has run."])

    def lines(self, canvas: Canvas, page: object) -> list[str]:
        """The caption's lines. They never get fewer within a lesson, so the picture holds still."""
        paragraphs = self.caption(page).strip().split("\n")
        lines = [line for paragraph in paragraphs for line in canvas.wrap(paragraph) or [""]]
        where = self.lesson, canvas.width
        rows = max(len(lines), self._tallest[1] if self._tallest[0] == where else FEWEST_TEXT_ROWS)
        self._tallest = where, rows
        return (lines + [""] * rows)[: min(rows, max(canvas.height // 2 - 2, 1))]

    def draw(self, canvas: Canvas, lines: list[str]) -> None:
        slide = self.slide
        title = f" Tour {self.lesson}/{len(self.starts)}: {slide.title} "
        text, prompt = canvas.heading([(title, "page bold on key")]).rows(canvas.height - 2)
        for y, line in enumerate(lines):
            text.text(1, y, line)
        last = self.index + 1 == len(self.slides)
        keys: list[tuple[str, str, Action]] = [
            ("esc", "leave", ("back_out",)),
            ("T", "menu", ("tour",)),
            ("[", "back", ("turn", -1)),
            ("enter", "answer" if slide.ask else "finish" if last else "next", ("turn", 1)),
        ]
        for key, does, action in keys:
            start = prompt.right(0, [(f" {key}", "key bold"), (f" {does}", "dim")])
            prompt.view(start, 0).clickable(action)
            prompt = prompt.view(0, 0, start)
        if slide.suggestion:
            prompt.text(1, 0, f"Try: {slide.suggestion}", "moved bold")
        elif slide.ask:
            prompt.text(1, 0, "Make a guess first.", "moved bold")
