"""`tracetui check`: find the bug in your own TD(λ)."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from tracetui.checker.child import stop_all
from tracetui.checker.templates import TEMPLATES
from tracetui.checker.verdict import Counterexample, Verdict, check_file, expand, read_demands
from tracetui.cli.output import Output, progress_bar
from tracetui.cli.parser import Parser
from tracetui.errors import Refusal, inert
from tracetui.export.formats import WRITERS
from tracetui.export.records import Records, Row
from tracetui.settings.options import OPTIONS
from tracetui.sweeps.runner import cores

DESCRIPTION = """\
Run your td_lambda(env, episodes, alpha, gamma, lam), or sarsa_lambda, on scripted episodes.
Say which right algorithm it is, or show the shortest episode on which it goes wrong.

The file is run as a program, with your rights. It is not sandboxed: check only files you trust.

Exit status: 0 right, 1 wrong, 2 a file that cannot be used."""
EXAMPLES = """\
examples:
  tracetui check --template > my_td.py
  tracetui check my_td.py
  tracetui check my_td.py:second_try --trace replacing
  tracetui check submissions/*.py --output marks.csv
"""
STATUSES = ("right", "wrong", "unusable")
MOST_VALUES_SHOWN = 20


def run(words: list[str]) -> int:
    parser = Parser("check", "FILE.py[:name] ... [options]", DESCRIPTION, EXAMPLES)
    parser.add_argument("files", nargs="*", metavar="FILE.py", help="files, or folders of them")
    parser.add_argument("--trace", metavar="NAME", help=f"demand one of {OPTIONS['trace'].help}")
    parser.add_argument("--method", metavar="NAME", help="td or sarsa; by default, by the name")
    parser.add_argument("--timeout", metavar="X", default="10", help="seconds for a file (10)")
    parser.add_argument("--template", action="store_true", help="print a starting file")
    parser.add_output()
    arguments = parser.parse_intermixed_args(words)
    trace, timeout, method = read_demands(arguments.trace, arguments.timeout, arguments.method)
    if arguments.template:
        if arguments.files or arguments.output:
            raise Refusal("--template takes no file; use tracetui check --template > my_td.py")
        print(TEMPLATES[method or "td"], end="")
        return 0
    targets = [each for name in arguments.files for each in expand(name)]
    if not targets:
        raise Refusal("name a .py file to check, or get a starting one with --template")
    output = Output(arguments, [*targets, *(each.rpartition(":")[0] for each in targets)])

    verdicts: list[Verdict] = []
    with ThreadPoolExecutor(cores()) as pool, progress_bar() as report:
        try:
            results = pool.map(lambda each: check_file(each, trace, timeout, method), targets)
            for done, found in enumerate(results, 1):
                verdicts += found
                report(done / len(targets))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            stop_all()
    if output.format != "table":
        rows = [_row(verdict, output.format == "json") for verdict in verdicts]
        output.write(WRITERS[output.format](Records("verdicts", rows)))
    elif [verdict.status for verdict in verdicts] == ["unusable"]:
        raise Refusal(_headline(verdicts[0]))
    else:
        output.write(inert(line) + "\n" for line in _report(verdicts, len(targets) == 1))
    return max(STATUSES.index(verdict.status) for verdict in verdicts)


def _headline(verdict: Verdict) -> str:
    where = ":".join(filter(None, (verdict.file, verdict.function)))
    return f"{where}: {verdict.status}: {verdict.summary}"


def _row(verdict: Verdict, vectors: bool) -> Row:
    names = ("file", "function", "status", "trace", "mistake", "summary")
    row: Row = {name: getattr(verdict, name) for name in names}
    example = verdict.counterexample
    row["command"] = example and example.command
    if vectors:
        row["counterexample"] = example and {
            "episodes": example.case.episodes,
            "alpha": example.case.alpha,
            "gamma": example.case.gamma,
            "lambda": example.case.lam,
            "expected": example.expected.squeeze(),
            "actual": example.actual.squeeze(),
        }
    return row


def _report(verdicts: list[Verdict], in_full: bool) -> Iterator[str]:
    for verdict in verdicts:
        yield _headline(verdict)
        if in_full and verdict.advice:
            yield f"  {verdict.advice}"
        if in_full and verdict.counterexample:
            yield from _counterexample(verdict.counterexample)


def _counterexample(example: Counterexample) -> Iterator[str]:
    case = example.case
    yield ""
    yield (
        f"  The shortest case on which it goes wrong has alpha = {case.alpha:g}, "
        f"gamma = {case.gamma:g}, lam = {case.lam:g}:"
    )
    for index, episode in enumerate(case.episodes, 1):
        moves = "".join(
            f" -{f'a{step.action}-' * case.control}> {step.next_state}" for step in episode
        )
        paid = f"a total reward of {sum(step.reward for step in episode):+g}"
        if not case.options:
            paid = "rewards of " + ", ".join(f"{step.reward:+g}" for step in episode)
        yield f"    episode {index}: {episode[0].state}{moves}, with {paid}"
    yield ""
    held_against = f"    (expected with {example.trace} traces)" * example.trace_matters
    yield f"    {'':8}{'expected':>12}{'yours':>12}{held_against}"
    shown = example.differs | (example.expected != example.initial)
    for state, action in np.argwhere(shown)[:MOST_VALUES_SHOWN]:
        name = f"Q[{state},{action}]" if case.control else f"V[{state}]"
        expected, actual = example.expected[state, action], example.actual[state, action]
        yield f"    {name:8}{expected:z12.6g}{actual:z12.6g}" + "    <--" * bool(
            example.differs[state, action]
        )
    if command := example.command:
        yield from ("", "  Step through it with s:", f"    {command}")
