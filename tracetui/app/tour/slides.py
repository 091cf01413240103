"""Reads a tour's file, and adds a slide to one. It is data: nothing that it names is run."""

import json
import os
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from tracetui.app.first_screen import ONLY_FOR, FirstScreen, read_first_screen, write_first_screen
from tracetui.app.tour.captions import Caption, read_caption
from tracetui.errors import Refusal, quoted
from tracetui.files import confined_to, read_text
from tracetui.settings.options import OPTIONS, write_option
from tracetui.tasks.catalog import EPISODES, NAMES

BUILT_IN = str(Path(__file__).with_name("lessons.toml"))
FORMAT_VERSION = 1
MOST_SLIDES = 200
LONGEST = {"title": 60, "text": 700, "try": 60}
KEYS: dict[str, type | tuple[type, ...]] = {
    **dict.fromkeys(("title", "text", "try", "tab", "preset", "view", "pair"), str),
    **dict.fromkeys(("ask", "play", "log"), bool),
    **dict.fromkeys(("episode", "select"), int),
    **dict.fromkeys(("learners", "panels", "cell"), list),
    "options": dict,
    "step": (int, list),
}
TYPE_NAMES = {str: "text in quotes", bool: "true or false", list: "a list", dict: "a table"}
BY_FLAG = {option.flag[2:]: name for name, option in OPTIONS.items()}


class Slide(NamedTuple):
    title: str
    caption: Caption
    opening: FirstScreen
    suggestion: str
    ask: bool
    play: bool


def read_slides(name: str) -> list[Slide]:
    tables = _tables(read_text(name), name)
    if not 1 <= len(tables) <= MOST_SLIDES:
        raise Refusal(f"{quoted(name)} must have from 1 to {MOST_SLIDES} of [[slide]]")
    slides = []
    for place, table in enumerate(tables, 1):
        try:
            slides.append(_slide(table, _folder(name)))
        except Refusal as refusal:
            title = f" ({quoted(table['title'], 30)})" if "title" in table else ""
            raise Refusal(f"{quoted(name)}, slide {place}{title}: {refusal}") from None
    return slides


def _folder(name: str) -> str:
    return os.path.dirname(os.path.expanduser(name))


def _tables(text: str, name: str) -> list[dict[str, Any]]:
    try:
        tour = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        # The slide is the last one that began before the line.
        lines = text.split("\n")[: getattr(error, "lineno", None)]
        place = sum(line.replace(" ", "").startswith("[[slide]") for line in lines)
        slide = f", slide {place}" if place else ""
        raise Refusal(f"{quoted(name)}{slide}: this is not TOML: {str(error)[:150]}") from None
    version = tour.pop("format_version", FORMAT_VERSION)
    if version != FORMAT_VERSION:
        raise Refusal(
            f"{quoted(name)} has format_version {quoted(version)}, "
            f"and this tracetui reads {FORMAT_VERSION}"
        )
    tables = tour.pop("slide", [])
    if tour or not isinstance(tables, list) or not all(isinstance(t, dict) for t in tables):
        other = quoted(next(iter(tour), "slide"))
        raise Refusal(f"{quoted(name)} has {other}, where a tour has only [[slide]] tables")
    return tables


def _slide(table: dict[str, Any], folder: str) -> Slide:
    for key, value in table.items():
        if key not in KEYS:
            raise Refusal(f"{quoted(key)} is not one of {', '.join(KEYS)}")
        kind = KEYS[key]
        if not isinstance(value, kind):
            raise Refusal(f"{key} must be {TYPE_NAMES.get(kind, 'a whole number')}")  # type: ignore[arg-type]
        if isinstance(value, str) and len(value) > LONGEST.get(key, len(value)):
            raise Refusal(f"{key} is over the limit of {LONGEST[key]} characters")
    for key in ("title", "text"):
        if key not in table:
            raise Refusal(f"it has no {key}")
    options = {}
    for flag, value in table.get("options", {}).items():
        if flag not in BY_FLAG:
            raise Refusal(f"options: {quoted(flag)} is not one of {', '.join(BY_FLAG)}")
        options[BY_FLAG[flag]] = value
    screen = {key: table.get(key) for key in ("tab", *ONLY_FOR)}
    learners = [str(learner) for learner in table.get("learners", ())]
    with confined_to(folder):
        first_screen = read_first_screen(options, screen, learners)
    caption = read_caption(table["text"], first_screen)
    ask, play = table.get("ask", False), table.get("play", False)
    return Slide(table["title"], caption, first_screen, table.get("try", ""), ask, play)


def _from_folder(folder: str, text: str) -> str:
    """A task's or walks file's name, as a tour in this folder gives it."""
    path = os.path.expanduser(text.removeprefix(EPISODES))
    if not os.path.isfile(path):
        return text
    prefix = EPISODES if text.startswith(EPISODES) else ""
    return prefix + os.path.relpath(path, folder or ".")


def with_slide(name: str, first_screen: FirstScreen) -> bytes:
    """The file's bytes as they are, and then this screen as a slide."""
    path, folder = Path(os.path.expanduser(name)), _folder(name)
    tables = _tables(read_text(name), name) if path.is_file() else []
    if len(tables) >= MOST_SLIDES:
        raise Refusal(f"{quoted(name)} has {MOST_SLIDES} slides, which is the most")
    values, screen, learners = write_first_screen(first_screen)
    texts = {option: write_option(option, value) for option, value in values.items()}
    for option in {"task", "walks"} & texts.keys():
        if texts[option] not in NAMES:
            texts[option] = _from_folder(folder, texts[option])
    table = {"title": f"Slide {len(tables) + 1}", "text": "", **screen}
    table |= {"learners": learners} if learners else {}
    table |= {"options": {OPTIONS[n].flag[2:]: text for n, text in texts.items()}} if texts else {}
    old = path.read_bytes() if path.is_file() else b""
    lines = [] if old else [f"format_version = {FORMAT_VERSION}"]
    if old and not old.endswith(b"\n"):
        lines.append("")
    lines += ["", "[[slide]]", *(f"{key} = {_toml(value)}" for key, value in table.items()), ""]
    added = "\n".join(lines)
    try:
        _slide(_tables(old.decode("utf-8-sig", "replace") + added, name)[-1], folder)
    except Refusal as refusal:
        raise Refusal(f"this screen cannot be added as a slide: {refusal}") from None
    return old + added.encode()


def _toml(value: object) -> str:
    """For text, numbers, truth values and lists of them, JSON is TOML."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)
