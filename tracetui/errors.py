"""The one error that users cause, and the means to quote their text safely."""


class Refusal(ValueError):
    """Input that cannot be used. The message is one line and names the cause."""


def inert(text: str) -> str:
    """Spell out control characters, so that the text cannot drive a terminal."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def quoted(text: object, longest: int = 60) -> str:
    """A user's text, fit to stand in a one-line message."""
    shown = str(text)
    if len(shown) > longest:
        shown = f"{shown[: longest // 2]}...{shown[-longest // 2 :]}"
    return f"'{inert(shown)}'"
