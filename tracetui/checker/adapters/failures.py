"""Says in one line why a learner could not be run."""

import linecache
from itertools import product
from traceback import walk_tb

from tracetui.checker.adapters.calling import Uncallable
from tracetui.checker.adapters.learners import Entry
from tracetui.checker.adapters.script import Misuse
from tracetui.checker.adapters.spellings import QUANTITIES, fields_of, roles_of
from tracetui.settings.time_limit import OutOfTime

OWN_FAULTS = (NameError, SyntaxError, ZeroDivisionError, SystemExit, EOFError)
"""No way of calling a learner brings these about."""
NEEDED = ("lambda", "alpha", "gamma", "episodes", "env")


def explain(error: BaseException, folder: str) -> str:
    """The error in words, with the last line of the user's code that it passed through."""
    places = [(frame.f_code.co_filename, line) for frame, line in walk_tb(error.__traceback__)]
    places = [(file, line) for file, line in places if file.startswith(folder)]
    what = f"{error!r:.200}"
    if isinstance(error, SyntaxError):
        what = f"SyntaxError ({error.msg})"
        places.append((error.filename or "", error.lineno or 1))
    elif isinstance(error, SystemExit):
        what = "sys.exit() was called"
    elif isinstance(error, OutOfTime):
        what = f"{error} (an endless loop?)"
    elif isinstance(error, Misuse):
        what = str(error)
    if not places:
        return what
    file, line = places[-1]
    cell = file.partition(".ipynb")[2]
    return f"{what} at{cell} line {line}: {linecache.getline(file, line).strip():.100}"


def why_uncallable(failure: Uncallable, folder: str) -> tuple[str, bool]:
    """Why the call failed, and whether the fault is surely the program's own."""
    call, cause = failure.call, failure.__cause__
    assert cause is not None
    program = call.program
    option = name_option(call.entry, required_only=True)
    missing = sorted(set(program.missing)) if program else []
    was_left_out = False
    if program:
        was_left_out = isinstance(cause, NameError) and cause.name in program.left_out
        cause = program.cause_of(cause)
    is_own = isinstance(cause, OWN_FAULTS) or ("template" in call.script.given and not option)
    if is_own and not (missing or was_left_out):
        return explain(cause, folder), True
    parts = [f"called as {'.'.join(call.arguments.calls)}: {explain(cause, folder)}"]
    if missing:
        parts.append(f"{', '.join(missing)} could not be imported")
    option = option or name_option(call.entry)
    if option:
        parts.append(option)
    return "; ".join(parts), False


def name_option(entry: Entry, required_only: bool = False) -> str:
    """The parameters that the checker does not know, and how to tell it. It may be empty."""
    parameters = entry.all_parameters
    roles = roles_of(list(parameters))
    unknown = [
        name
        for (name, parameter), field in zip(parameters.items(), fields_of([*roles]), strict=True)
        if not (roles[name] or field or name == entry.agent)
        and parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        and not (required_only and parameter.default is not parameter.empty)
    ]
    if not unknown:
        return ""
    lacking = [quantity for quantity in NEEDED if QUANTITIES[quantity] not in roles.values()]
    if entry.shape != "loop":
        lacking = [quantity for quantity in lacking if quantity != "env"]
    pairs = product(lacking, unknown)
    alike = [f"{one}={other}" for one, other in pairs if one[:3] in other.lower()]
    binding = alike[0] if alike else f"{lacking[0] if lacking else 'QUANTITY'}=NAME"
    if not alike and lacking[:1] == ["lambda"] and len(unknown) == 1:
        binding = f"lambda={unknown[0]}"
    listed = ", ".join(map(repr, unknown))
    return f"the checker does not know {listed}: if one is a setting, add --name {binding}"
