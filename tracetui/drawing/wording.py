"""How numbers and settings are written, so that they read the same everywhere."""

from collections.abc import Collection, Sequence
from math import inf, isfinite, isnan

from tracetui.drawing.marks.canvas import Span
from tracetui.settings.methods import METHODS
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


def term(settings: Settings, name: str) -> str:
    """One setting in a label, such as "λ 0.9" or "dutch"."""
    value = getattr(settings, name)
    if name == "method":
        return METHODS[value].title
    return value if isinstance(value, str) else f"{SYMBOLS.get(name, name)} {value:g}"


def differing(learners: Sequence[Settings], names: Collection[str]) -> list[str]:
    return [name for name in names if len({getattr(each, name) for each in learners}) > 1]


def label(settings: Settings, names: Collection[str]) -> str:
    return " ".join(term(settings, name) for name in names if getattr(settings, name) is not None)


def learner_names(
    learners: Sequence[Settings], names: Collection[str] = TELLING, alike: Collection[str] = USUAL
) -> list[str]:
    """Each learner by those of `names` that set it apart, or by `alike` if none does."""
    telling = differing(learners, names) or alike
    return [label(each, telling) for each in learners]


def settings_line(settings: Settings, alpha: float, gap: str, spelled_out: bool) -> list[Span]:
    """`alpha` is the step size in force, which differs from the setting where that decays."""
    line = [(METHODS[settings.method].title, "text bold")]

    def add(name: str, value: str | None) -> None:
        if value is not None:
            line.extend([(f"{gap}{name} " if name else gap, "dim"), (value, "text bold")])

    add("trace" * spelled_out, settings.trace)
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
