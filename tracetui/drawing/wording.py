"""How numbers and settings are written, so that they read the same everywhere."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain
from math import inf, isfinite, isnan

from tracetui.drawing.marks.canvas import Span
from tracetui.settings.methods import METHODS
from tracetui.settings.options import write_option
from tracetui.settings.settings import Settings

MEASURES = {"rms": "RMS error", "steps": "steps", "return": "return"}
SYMBOLS = {"lam": "λ", "alpha": "α", "gamma": "γ", "epsilon": "ε", "tau": "τ"}
TELLING = ("method", "features", "trace", "n", *SYMBOLS, "initial", "cap")
USUAL = ("trace", "lam", "n")


def number(value: float, decimals: int = 2, sign: bool = False) -> str:
    """Never long, however large the value."""
    if isnan(value):
        return "NaN"
    plus = "+" if sign else ""
    if not isfinite(value):
        text = f"{plus}∞" if value > 0 else "-∞"
    elif abs(value) >= 1e5:
        text = f"{value:{plus}.{max(min(decimals, 3), 1)}e}".replace("e+0", "e").replace("e+", "e")
    else:
        decimals = min(decimals, 1) if abs(value) >= 100 else decimals
        text = f"{value:{plus}z.{decimals}f}"
    return text.replace("-", "−")


def brief(value: float, width: int, sign: bool = False) -> str:
    """The most exact wording that fits, such as .81, or nothing if none does."""
    if not isfinite(value):
        return "∞"[:width] if abs(value) == inf else "?"[:width]
    plus = "+" if sign else ""
    wordings = [f"{value:{plus}.{decimals}f}" for decimals in (2, 1, 0) if abs(value) < 1e6]
    for text in (*wordings, f"{value:{plus}.0e}".replace("e+0", "e").replace("e+", "e")):
        if abs(value) < 1:
            text = text.replace("0.", ".", 1)
        if len(text) <= width and float(text) != 0:
            return text.replace("-", "−")
    return ""


def exact(value: float) -> str:
    """A setting: 0.90, but 0.975."""
    text = f"{value:.2f}"
    return (text if float(text) == value else f"{value:.4g}").replace("-", "−")


def count(amount: int, noun: str) -> str:
    return f"1 {noun}" if amount == 1 else f"{amount:,} {noun}s"


def operand(value: float) -> str:
    text = number(value)
    return f"({text})" if text.startswith("−") else text


def tiny(value: float) -> str:
    """For a gap, which is either plainly visible or a rounding error."""
    return f"{value:.0e}".replace("-", "−") if 0 < value < 1e-4 else number(value, 4)


def term(settings: Settings, name: str, digits: int = 6) -> str:
    """One setting in a label, such as "λ 0.9" or "dutch"."""
    value, symbol = getattr(settings, name), SYMBOLS.get(name, name)
    if name == "method":
        return METHODS[value].title
    if value is None:
        return f"no {symbol}"
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return f"{symbol} {value:.{digits}g}".replace(" -", " −")
    return f"{symbol} {write_option(name, value)}"


def _has(settings: Settings, name: str) -> bool:
    """τ is the one setting whose absence is a choice."""
    return getattr(settings, name) is not None or name == "tau"


def differing(learners: Sequence[Settings], names: Collection[str]) -> list[str]:
    """A setting that some methods lack differs only if it does among those that have it."""
    return [
        name
        for name in names
        if len({getattr(each, name) for each in learners if _has(each, name)}) > 1
    ]


def label(settings: Settings, names: Collection[str]) -> str:
    return " ".join(term(settings, name) for name in names if _has(settings, name))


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
        words = [each[index] for each in terms if each[index]]
        text = " ".join(words) or term(learner, "method")
        seen[text] += 1
        named.append(text if seen[text] == 1 else f"{text} ({seen[text]})")
    return named


def _terms(learners: Sequence[Settings], name: str) -> list[str]:
    """One setting of each learner, as briefly as keeps unlike values apart."""

    def written(digits: int) -> list[str]:
        return [term(each, name, digits) if _has(each, name) else "" for each in learners]

    whole = written(17)
    briefer = chain(
        [list(map(_short_trace, whole))] * (name == "trace"), map(written, range(6, 18))
    )
    return next(each for each in briefer if len(set(each)) == len(set(whole)))


def _short_trace(trace: str) -> str:
    """A user's trace by its function's name, without its file."""
    return trace.rpartition(":")[2]


def settings_line(settings: Settings, alpha: float, gap: str, spelled_out: bool) -> list[Span]:
    """`alpha` is the step size in force, which differs from the setting where that decays."""
    line = [(METHODS[settings.method].title, "text bold")]

    def add(name: str, value: str | None) -> None:
        if value is not None:
            line.extend([(f"{gap}{name} " if name else gap, "dim"), (value, "text bold")])

    add("trace" * spelled_out, settings.trace and _short_trace(settings.trace))
    add("λ", None if settings.lam is None else exact(settings.lam))
    add("n", None if settings.n is None else str(settings.n))
    add("α", exact(alpha))
    add("τ", None if settings.tau is None else f"{settings.tau:g}")
    add("γ", exact(settings.gamma))
    add("ε", None if settings.epsilon is None else exact(settings.epsilon))
    add("features" * spelled_out, None if settings.features == "table" else settings.features)
    if spelled_out:
        line.append((gap + task_name(settings), "dim"))
    return line


def task_name(settings: Settings) -> str:
    name = settings.task.name
    if settings.states not in (None, 19):
        return f"{settings.states}-state walk"
    return name if len(name) <= 26 else "…" + name[-25:]
