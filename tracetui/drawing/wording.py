"""How numbers and settings are written, so that they read the same everywhere."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain
from math import floor, isfinite, isnan, log10

from tracetui.arrays import Floats
from tracetui.drawing.marks.canvas import Canvas, Span
from tracetui.learning.catalog import METHODS
from tracetui.settings.options import write_option
from tracetui.settings.settings import Settings
from tracetui.tasks.chain import Chain
from tracetui.tasks.grids import INLINE

MEASURES = {"rms": "RMS error", "steps": "steps", "return": "return"}
SYMBOLS = {"lam": "λ", "alpha": "α", "gamma": "γ", "epsilon": "ε", "tau": "τ"}
TELLING = ("method", "features", "trace", "n", *SYMBOLS, "initial", "cap")
USUAL = ("trace", "lam", "n")
LONGEST_NAME = 16


def number(value: float, decimals: int = 2, sign: bool = False) -> str:
    """The value as text that is never long, however large the value."""
    if isnan(value):
        return "NaN"
    plus = "+" if sign else ""
    if not isfinite(value):
        text = f"{plus}∞" if value > 0 else "-∞"
    elif abs(value) >= 1e5:
        text = _exponent(f"{value:{plus}.{max(min(decimals, 3), 1)}e}")
    else:
        decimals = min(decimals, 1) if abs(value) >= 100 else decimals
        text = f"{value:{plus}z.{decimals}f}"
    return text.replace("-", "−")


def _exponent(text: str) -> str:
    """1e5 and 1e−7, for Python's 1e+05 and 1e-07."""
    return re.sub(r"e\+?(-?)0?", r"e\1", text).replace("-", "−")


def _bare(text: str) -> str:
    """The text without a zero before the point."""
    return re.sub(r"\b0\.", ".", text)


def visible(value: float, sign: bool = False, whole: bool = False) -> str:
    """The value as text in which only zero reads as zero, for the point of a sentence."""
    if not value or (whole and value.is_integer()):
        return number(value, 0, sign and bool(value))
    if abs(value) < 0.01:
        return _exponent(f"{value:+.2g}" if sign else f"{value:.2g}")
    return number(value, 2, sign)


def decimals_for(values: Floats) -> int:
    """How many decimals to show: two for usual sizes, more for small and fewer for large."""
    largest = float(abs(values).max())
    if not 1e-12 < largest < 1e300:
        return 2
    digits = floor(log10(largest))
    return 1 - digits if digits < -1 else min(max(3 - digits, 0), 2)


def tick(value: float) -> str:
    """A round number on a scale, such as 3 or .05."""
    return _exponent(_bare(f"{value:z.4g}"))


def signed_tick(value: float) -> str:
    return f"+{tick(value)}" if value > 0 else tick(value)


def brief(value: float, width: int, sign: bool = False, decimals: int = 2) -> str:
    """The most exact wording that fits, such as .81, or nothing if none does."""
    if not isfinite(value):
        text = "?" if isnan(value) else number(value, sign=sign)
        return text if len(text) <= width else ""
    plus = "+" if sign else ""
    wordings = [
        f"{value:{plus}.{places}f}" for places in range(decimals, -1, -1) if abs(value) < 1e6
    ]
    for text in (*wordings, f"{value:{plus}.0e}"):
        short = _exponent(_bare(text))
        if len(short) <= width and float(text) != 0:
            return short
    return ""


def fitted(value: float, width: int, sign: bool = False, decimals: int = 2) -> str:
    """The value as text: in full where there is room, and otherwise briefly."""
    text = number(value, decimals, sign)
    if len(text) <= width:
        return text
    return brief(value, width, sign, decimals) or ("0" if abs(value) < 1 else "…")


def exact(value: float) -> str:
    """A setting as text, with two decimals unless it needs more: 0.90, but 0.975."""
    text = f"{value:.2f}"
    return (text if float(text) == value else f"{value:.4g}").replace("-", "−")


def count(amount: int, noun: str) -> str:
    return f"1 {noun}" if amount == 1 else f"{amount:,} {noun}s"


def operand(value: float, decimals: int = 2) -> str:
    text = number(value, decimals)
    return f"({text})" if text.startswith("−") else text


def tiny(value: float) -> str:
    """A gap as text: with four decimals, or as a power of ten if it is too small for those."""
    return f"{value:.0e}".replace("-", "−") if 0 < value < 1e-4 else number(value, 4)


def term(settings: Settings, name: str, digits: int = 6) -> str:
    """One setting in a label, such as "λ 0.9" or "dutch"."""
    value = getattr(settings, name)
    symbol = alpha_name(settings) if name == "alpha" else SYMBOLS.get(name, name)
    if name == "method":
        return METHODS[value].title
    if value is None:
        return f"no {symbol}"
    if name in ("trace", "features"):
        return str(value)
    if isinstance(value, float):
        return f"{symbol} {value:.{digits}g}".replace(" -", " −")
    return f"{symbol} {write_option(name, value)}"


def differing(learners: Sequence[Settings], names: Collection[str]) -> list[str]:
    """The names of the settings that differ among the learners to which they apply."""
    return [
        name
        for name in names
        if len({getattr(learner, name) for learner in learners if learner.applies(name)}) > 1
    ]


def learner_names(
    learners: Sequence[Settings], names: Collection[str] = TELLING, alike: Collection[str] = USUAL
) -> list[str]:
    """Each learner by those of `names` that set it apart, or by `alike` if none does.

    No name is empty, and no two are the same: a copy of an earlier learner is numbered.
    """
    terms = [_terms(learners, name) for name in differing(learners, names) or alike]
    seen: Counter[str] = Counter()
    named = []
    for index, learner in enumerate(learners):
        words = [texts[index] for texts in terms if texts[index]]
        text = " ".join(words) or term(learner, "method")
        seen[text] += 1
        named.append(text if seen[text] == 1 else f"{text} ({seen[text]})")
    return named


def _terms(learners: Sequence[Settings], name: str) -> list[str]:
    """One setting of each learner, as briefly as keeps unlike values apart."""

    def written(digits: int) -> list[str]:
        return [
            term(learner, name, digits) if learner.applies(name) else "" for learner in learners
        ]

    whole = written(17)
    without_files = [list(map(_short_trace, whole))] if name == "trace" else []
    briefer = chain(without_files, map(written, range(6, 18)))
    return next(texts for texts in briefer if len(set(texts)) == len(set(whole)))


def _short_trace(trace: str) -> str:
    """A user's trace by its function's name, without its file."""
    return trace.rpartition(":")[2]


def settings_line(settings: Settings, alpha: float, gap: str, spelled_out: bool) -> list[Span]:
    """`alpha` is the step size in force, which differs from the setting where that decays."""
    line = [(METHODS[settings.method].title, "text bold")]

    def add(name: str, value: str | None) -> None:
        if value is not None:
            line.extend([(f"{gap}{name} " if name else gap, "dim"), (value, "text bold")])

    add("trace" if spelled_out else "", settings.trace and _short_trace(settings.trace))
    add("λ", None if settings.lam is None else exact(settings.lam))
    add("n", None if settings.n is None else str(settings.n))
    add(alpha_name(settings), exact(alpha) if settings.applies("alpha") else None)
    add("τ", None if settings.tau is None else f"{settings.tau:g}")
    add("γ", exact(settings.gamma))
    add("ε", None if settings.epsilon is None else exact(settings.epsilon))
    add(
        "features" if spelled_out else "",
        None if settings.features == "table" else settings.features,
    )
    if spelled_out:
        line.append((gap + task_name(settings), "dim"))
    return line


def state_names(settings: Settings) -> Sequence[str]:
    """Each state's name. A walk's two ends are "end", as their numbers would mean nothing."""
    names = settings.process.names
    return ("end", *names[1:-1], "end") if isinstance(settings.process, Chain) else names


def state_name(settings: Settings, state: int) -> str:
    """The state's name, cut short enough for a sentence."""
    return Canvas(0, 0).shorten(state_names(settings)[state], LONGEST_NAME)


def truth_name(settings: Settings) -> str:
    return "implied" if settings.process.implied else "true"


def alpha_name(settings: Settings) -> str:
    """The step size's label. With tile coding it is α×tilings, as on the book's axis."""
    return "α×tilings" if settings.control and settings.features else "α"


def task_name(settings: Settings) -> str:
    name = settings.task.name
    if name.startswith(INLINE):
        return "edited map"
    if settings.states not in (None, 19):
        return f"{settings.states}-state walk"
    return name if len(name) <= 26 else "…" + name[-25:]
