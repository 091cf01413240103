"""A verdict in full, as lines of text."""

from collections.abc import Iterator

import numpy as np

from tracetui.checker.record import Record, Transition
from tracetui.checker.verdict import Counterexample, Verdict, WrongStep
from tracetui.drawing.wording import count
from tracetui.errors import inert

MOST_VALUES_SHOWN = 20
MOST_STEPS_SHOWN = 30
HOW_TO_LOG = """\
Any program can be checked from a log. Add these lines, with your own names in the braces:
  before it learns   log = open("steps.csv", "w")
                     print("episode,state,reward,next_state", file=log)
  at every step      print(f"{episode},{state},{reward:.17g},{next_state}", file=log)
  at the end         out = open("values.csv", "w")
                     print("state,value", file=out)
                     for s in range(len(V)): print(f"{s},{V[s]}", file=out)
For Q, add an action column to both files. Run it for a few episodes, and then:
  tracetui check --log steps.csv --values values.csv --alpha A --gamma G --lambda L"""


def report(verdict: Verdict) -> Iterator[str]:
    yield inert(verdict.headline)
    yield from details(verdict)


def details(verdict: Verdict) -> Iterator[str]:
    lines = [*verdict.notes, *(verdict.advice or "").splitlines()]
    if example := verdict.counterexample:
        lines += ["", *_episodes(example, verdict.status), "", *_values(example)]
        if example.first_wrong_step and not verdict.mistake:
            lines += ["", *_wrong_step(example.record, example.first_wrong_step)]
        if example.command:
            lines += ["", "Step through it with s:", f"  {example.command}"]
    return (inert(f"  {line}".rstrip()) for line in lines)


def _episodes(example: Counterexample, status: str) -> Iterator[str]:
    record, case = example.record, example.case
    alpha = "" if case.alpha is None else f"alpha = {case.alpha:g}, "
    fault = "differs" if status == "differs" else "goes wrong"
    subject = "The log" if record.state_names else f"The shortest case on which it {fault}"
    yield f"{subject} has {alpha}gamma = {case.gamma:g}, lam = {case.lam:g}:"
    if case.length > MOST_STEPS_SHOWN:
        yield f"  {case.length:,} steps in {count(len(case.episodes), 'episode')}"
        return
    for index, episode in enumerate(case.episodes, 1):
        path = record.state_name(episode[0].state) + "".join(_move(record, s) for s in episode)
        paid = "rewards of " + ", ".join(f"{step.reward:+g}" for step in episode)
        if not any(step.reward for step in episode[:-1]):
            paid = f"a total reward of {episode[-1].reward:+g}"
        yield f"  episode {index}: {path}{'' if episode[-1].done else ', cut short'}, with {paid}"


def _move(record: Record, step: Transition) -> str:
    action = f"a{record.action_name(step.action)}-" if record.case.control else ""
    return f" -{action}> {record.state_name(step.next_state)}"


def _table(
    record: Record, shown: np.ndarray, wrong: np.ndarray, **columns: np.ndarray
) -> list[str]:
    entries = sorted(map(tuple, np.argwhere(shown).tolist()), key=lambda entry: not wrong[entry])
    entries = sorted(entries[:MOST_VALUES_SHOWN])
    letter = "Q" if record.case.control else "V"
    names = [f"{letter}[{record.entry_name(*entry)}]" for entry in entries]
    width = max([8, *map(len, names)])
    rows = [f"  {'':{width}}" + "".join(f"{title:>12}" for title in columns)]
    for name, entry in zip(names, entries, strict=True):
        numbers = "".join(f" {column[entry]:z11.6g}" for column in columns.values())
        mark = "    <--" if wrong[entry] else ""
        rows.append(f"  {name:{width}}{numbers}{mark}")
    if shown.sum() > len(entries):
        rows.append(f"  and {shown.sum() - len(entries)} more")
    return rows


def _values(example: Counterexample) -> Iterator[str]:
    record, wrong = example.record, example.differs
    shown = wrong | ((example.expected != example.initial) & ~np.asarray(record.unknown))
    start = {"start": example.initial} if example.initial[shown].any() else {}
    yield f"Against {example.held_against}:"
    yield from _table(
        record, shown, wrong, **start, expected=example.expected, yours=example.actual
    )


def _wrong_step(record: Record, wrong: WrongStep) -> Iterator[str]:
    step, place = wrong.step, f"step {wrong.number} of episode {wrong.episode}"
    what = f"{record.state_name(step.state)}{_move(record, step)} with reward {step.reward:+g}"
    seen = wrong.actual is not None or wrong.logged_delta is not None
    yield f"It first differs at {place}: {what}." if seen else f"It differs by {place}: {what}."
    logged = "" if wrong.logged_delta is None else f", and yours is {wrong.logged_delta:z.6g}"
    yield f"There δ is {wrong.delta:z.6g}{logged}. The traces z, and each value's change:"
    columns = {"z": wrong.traces, "expected": wrong.expected - wrong.before}
    differs = np.zeros(wrong.traces.shape, bool)
    if wrong.actual is not None:
        columns["yours"] = wrong.actual - wrong.before
        differs = record.differs(wrong.expected, wrong.actual)
    yield from _table(record, (wrong.traces != 0) | differs, differs, **columns)
