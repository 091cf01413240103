"""`tracetui check`: find the bug in your own TD(λ)."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace

from tracetui.checker.adapters.spellings import QUANTITIES
from tracetui.checker.api import TRACES, read_request
from tracetui.checker.folders import by_student, expand, split
from tracetui.checker.judge.algorithms import METHODS
from tracetui.checker.judge.judge import Demands
from tracetui.checker.report import HOW_TO_LOG, details, report
from tracetui.checker.running import Request, check_all
from tracetui.checker.templates import TEMPLATES
from tracetui.checker.verdict import STATUSES, Verdict, our_fault
from tracetui.cli.output import Output, progress_bar
from tracetui.cli.parser import Parser
from tracetui.errors import Refusal, inert
from tracetui.export.formats import WRITERS
from tracetui.export.records import Records, Row
from tracetui.files import protect
from tracetui.limits import ALPHA
from tracetui.settings.options import read_named
from tracetui.settings.parsing import number
lazy from tracetui.checker.adapters.log_file import read_log
lazy from tracetui.checker.judge.logs import judge_log

DESCRIPTION = """\
Run your TD(λ), Sarsa(λ) or Q(λ), as you wrote it, on scripted episodes. Say which right
algorithm it is, or name its mistake and show the shortest episode on which it goes wrong.
A program that cannot be called, in any language, is checked from its log.

A file is run as a program, with your rights. It is not sandboxed: check only files you trust.

Exit status: 0 right; 1 wrong, or differs from every algorithm that is known; 2 unusable."""
EXAMPLES = """\
examples:
  tracetui check my_td.py
  tracetui check homework.ipynb:second_try --method sarsa --trace replacing
  tracetui check my_td.py --name lambda=rate --name alpha=step
  tracetui check submissions/ --by-student --output marks.csv
  tracetui check --log steps.csv --values v.csv --alpha 0.1 --gamma 1 --lambda 0.9
  tracetui check --template > my_td.py
"""
LOG_OPTIONS = {
    "log": ("FILE", "CSV of episode,state,reward,next_state, and action and end if they apply"),
    "values": ("FILE", "CSV of state,value or state,action,value at the log's end"),
    "alpha": ("X", "the step size, or 1/N"),
    "gamma": ("X", "the discount"),
    "lambda": ("X", "the trace decay"),
    "initial": ("X", "every value before learning, or a file like that of --values"),
}


def run(words: list[str]) -> int:
    arguments = _parser().parse_intermixed_args(words)
    request = read_request(arguments.method, arguments.trace, arguments.timeout, arguments.name)
    of_log = [name for name in LOG_OPTIONS if getattr(arguments, name) is not None]
    if arguments.template:
        if arguments.files or arguments.output or of_log:
            raise Refusal("--template takes no file; use tracetui check --template > my_td.py")
        if request.demands.method not in (None, *TEMPLATES):
            raise Refusal(f"--template is for --method {' or '.join(TEMPLATES)}")
        print(TEMPLATES[request.demands.method or "td"], end="")
        return 0
    if of_log and (arguments.files or arguments.name or arguments.by_student):
        raise Refusal(f"--{of_log[0]} is for checking a log, and does not go with a file")

    output = Output(arguments)
    if of_log:
        verdicts = [_check_log(arguments, request.demands)]
    else:
        verdicts = _check_files(arguments.files, request)
    students: list[Row] = [{} for _ in verdicts]
    if arguments.by_student:
        worst = by_student(verdicts, arguments.files)
        students, verdicts = [{"student": name} for name in worst], list(worst.values())

    if output.format != "table":
        rows = [_row(verdict, output.format == "json") for verdict in verdicts]
        rows = [student | row for student, row in zip(students, rows, strict=True)]
        output.write(WRITERS[output.format](Records("verdicts", rows)))
    elif [verdict.status for verdict in verdicts] == ["unusable"]:
        print(f"tracetui: {inert(verdicts[0].headline)}", file=sys.stderr)
        if lines := list(details(verdicts[0])):
            output.write(f"{line}\n" for line in lines)
    else:
        output.write(f"{line}\n" for line in _report(verdicts))
    return max(STATUSES[verdict.status] for verdict in verdicts)


def _parser() -> Parser:
    parser = Parser("check", "FILE[:name] ... [options]", DESCRIPTION, EXAMPLES)
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help=".py files, notebooks or folders")
    add("--method", metavar="NAME", help=f"demand one of {', '.join(METHODS)}")
    add("--trace", metavar="NAME", help=f"demand one of {', '.join(TRACES)}")
    name = f"your own name for one of {', '.join(QUANTITIES)}; it can be repeated"
    add("--name", metavar="QUANTITY=NAME", action="append", default=[], help=name)
    add("--by-student", action="store_true", help="a row for each file or subfolder of a folder")
    add("--timeout", metavar="X", default="10", help="seconds for a file (10)")
    add("--template", action="store_true", help="print a starting file")
    group = parser.add_argument_group("checking a log, with nothing run")
    for name, (metavar, meaning) in LOG_OPTIONS.items():
        group.add_argument(f"--{name}", metavar=metavar, help=meaning)
    parser.add_output()
    return parser


def _check_files(names: list[str], request: Request) -> list[Verdict]:
    targets = [target for name in names for target in expand(name)]
    if not targets:
        raise Refusal("name a .py file to check, or get a starting one with --template")
    for target in targets:  # they are read in other processes
        protect(split(target)[0])
    with progress_bar() as progress:
        return check_all([*targets], request, progress)


def _check_log(arguments: Namespace, demands: Demands) -> Verdict:
    given = vars(arguments)
    if missing := [f"--{name}" for name in list(LOG_OPTIONS)[:-1] if given[name] is None]:
        raise Refusal(f"checking a log needs {', '.join(missing)} too")
    counted = arguments.alpha.lower() == "1/n"
    alpha = None if counted else read_named("--alpha", number(0, ALPHA), arguments.alpha)
    gamma, lam = (
        read_named(f"--{name}", number(0, 1), given[name]) for name in ("gamma", "lambda")
    )
    initial = arguments.initial
    if initial is not None and not initial.strip("+-.0123456789eE"):
        initial = read_named("--initial", number(-1e6, 1e6), initial)
    record = read_log(arguments.log, arguments.values, (alpha, gamma, lam), initial)
    try:
        return replace(judge_log(record, initial is not None, demands), file=arguments.log)
    except Exception as error:
        return Verdict(arguments.log, "", "unusable", our_fault(error))


def _row(verdict: Verdict, vectors: bool) -> Row:
    names = ("file", "function", "status", "trace", "mistake", "summary")
    row: Row = {name: getattr(verdict, name) for name in names}
    example = verdict.counterexample
    row["command"] = example and example.command
    row["method"] = verdict.method
    row["notes"] = " ".join(map(str.strip, verdict.notes))
    row["provided"] = "; ".join(verdict.provided)
    if vectors:
        row["counterexample"] = example and {
            "episodes": [[step[:5] for step in episode] for episode in example.case.episodes],
            "alpha": example.case.alpha,
            "gamma": example.case.gamma,
            "lambda": example.case.lam,
            "initial": example.initial.squeeze(),
            "expected": example.expected.squeeze(),
            "actual": example.actual.squeeze(),
        }
    return row


def _report(verdicts: list[Verdict]) -> Iterator[str]:
    """The report's lines: in full for one file, and a headline each for several."""
    in_full = len({verdict.file for verdict in verdicts}) == 1
    for verdict in verdicts:
        if in_full and verdict.advice != HOW_TO_LOG:
            yield from report(verdict)
        else:
            yield inert(verdict.headline)
            yield from (f"  {inert(note)}" for note in verdict.notes)
    if any(verdict.advice == HOW_TO_LOG for verdict in verdicts):
        yield from ("", *HOW_TO_LOG.splitlines())
