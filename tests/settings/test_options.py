"""Lists, ranges, limits, and combinations that have no meaning."""

import json
import shlex
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, reject, settings
from hypothesis import strategies as st

import tracetui
from tracetui import Refusal
from tracetui.cli.launch import parse_launch
from tracetui.export.records import run_command
from tracetui.settings.options import OPTIONS, SWEEP_OPTIONS, read_options
from tracetui.settings.parsing import read_steering, write_numbers, write_steering
from tracetui.settings.settings import resolve
from tracetui.tasks.catalog import load_task

SEEDED = settings.get_profile("seeded").suppress_health_check


def alphas(text):
    return read_options({"alpha": text}, sweep=True)["alpha"]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0,0.5,0.9", (0, 0.5, 0.9)),
        (" .5 , 1e-1,", (0.5, 0.1)),
        ("0.1:0.3:0.1", (0.1, 0.2, 0.3)),
        ("0:1:0.4,0.4,2", (0, 0.4, 0.8, 2)),
        ("0.05:1:0.05", tuple(k / 20 for k in range(1, 21))),
    ],
)
def test_lists_and_inclusive_ranges(text, values):
    assert alphas(text) == values


@settings(max_examples=600)
@given(
    st.sampled_from([name for name in SWEEP_OPTIONS if name != "walks"]),
    st.text(max_size=12) | st.text("0123456789.,:-e_ naif", max_size=14),
)
def test_any_text_gives_a_value_or_a_one_line_refusal(name, text):
    try:
        assert name in read_options({name: text}, sweep=True)
    except Refusal as refusal:
        assert str(refusal).isprintable() and str(refusal).startswith(OPTIONS[name].flag)


@given(st.lists(st.integers(0, 40).map(lambda k: k / 20) | st.floats(1e-9, 2), min_size=1))
def test_written_numbers_read_back(values):
    assert alphas(write_numbers(tuple(values))) == tuple(dict.fromkeys(values))


@given(st.dictionaries(st.integers(0, 30), st.sampled_from("URDL"), min_size=1))
def test_written_steering_reads_back(moves):
    moves = tuple(sorted(moves.items()))
    assert read_steering(write_steering(moves)) == moves


@settings(max_examples=300, suppress_health_check=[*SEEDED, HealthCheck.filter_too_much])
@given(
    st.fixed_dictionaries(
        {},
        optional={
            "task": st.sampled_from(["walk19", "walk5", "drift", "maze", "cliff"]),
            "states": st.just(7),
            "method": st.sampled_from(["td", "n-step", "lambda-return", "watkins"]),
            "trace": st.sampled_from(["accumulating", "dutch"]),
            "gamma": st.sampled_from([1, 0.95, 1 / 3]),
            "initial": st.just(-0.5),
            "seed": st.just(2**62 + 1),
            "steer": st.just("4:LR"),
            "walks": st.just("one.txt"),
            "episodes": st.sampled_from([1, 100]),
        },
    )
)
def test_the_command_for_any_settings_leads_back_to_them(options):
    Path("one.txt").write_text("4 5 6 7 8\n")
    try:
        chosen = resolve(read_options(options), {"episodes": 100})
    except Refusal:
        reject()
    words = shlex.split(run_command([], chosen, {"episodes": 100}))[1:]
    assert parse_launch(words)[0].opening.settings == chosen


@pytest.mark.parametrize(
    "line",
    [
        "steps --states 7 --walks short.txt --steer R --seed 3 --episodes 5",
        "steps --states 300 --walks long.txt --method lambda-return",
        "sweep fig12.3 --states 300 --alpha 0.1 --walks long.txt",
        "sweep classic --states 7 --episodes 2 --runs 1 --walks short.txt",
        "sweep classic --lambda 0:1:0.0001 --alpha 0.1 --episodes 1 --runs 1",
    ],
)
def test_options_that_are_only_accepted_together_are_written_back(line, command):
    Path("short.txt").write_text("4 5 6 7 8\n" * 3)
    Path("long.txt").write_text(" ".join(map(str, range(150, 302))))
    written = json.loads(command(f"{line} --format json")[1])["command"]
    assert sorted(written.split()[1:]) == sorted(line.split())


@pytest.mark.parametrize("task", ["cliff", "maze", "drift", "walk5", None])
def test_another_task_brings_its_own_defaults(task):
    old = resolve(read_options({"task": "grid", "gamma": 0.5, "initial": 3, "alpha": 0.7}))
    new = old.change(task=task and load_task(task))
    carried = {} if task in ("cliff", "maze") else {"alpha": 0.7}
    assert new == resolve(read_options({"task": task} | carried))


def test_another_size_of_walk_drops_the_recording():
    recorded = resolve(read_options({"states": 3, "walks": [[2, 3, 4]]}))
    assert recorded.change(states=3).walks
    assert recorded.change(states=5).walks is recorded.change(states=None).walks is None


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"alpha": "0:1:1e-12"}, "over the limit of 100,000 cells"),
        ({"alpha": "nan"}, "not a finite number"),
        ({"alpha": "1:0:0.1"}, "must go upward"),
        ({"lam": 1.5}, "not between 0 and 1"),
        ({"runs": 0}, "not between 1 and 1,000,000"),
        ({"runs": 10**12}, "not between 1 and 1,000,000"),
        ({"runs": 2.5}, "not a whole number"),
        ({"states": 2001}, "not between 1 and 2,000"),
        ({"alpha": "0:1:0.001", "lam": "0:1:0.001"}, "cells; the limit is 100,000"),
        ({"episodes": 10**6}, "cells x episodes"),
        ({"states": 2000, "runs": 10**6}, "cells x runs x steps"),
        ({"method": "n-step", "trace": "replacing"}, "n-step, which has no trace"),
        ({"method": "n-step", "lam": 0.5}, "which takes n="),
        ({"n": 3}, "belongs to method='n-step'"),
        ({"features": "groups:20"}, "more groups than the task's 19 states"),
        ({"features": "table,groups:20"}, "more groups"),
        ({"trace": "clearing"}, "no meaning for td"),
        ({"method": "offline-td", "trace": "replacing,dutch"}, "no meaning for offline-td"),
        ({"method": "watkins", "trace": "dutch"}, "no meaning for watkins"),
        ({"epsilon": 0.1}, "no meaning in prediction"),
        ({"task": "maze", "method": "td"}, "use sarsa, watkins"),
        ({"task": "maze", "features": "recent"}, "no meaning in a gridworld"),
        ({"task": "walk5", "states": 7}, "it sizes walk19"),
        ({"method": "online-lambda-return", "states": 999}, "limited to 700 steps"),
        ({"states": 2000, "features": "cumulative"}, "weighted by a step's cost"),
        ({"preset": "fig7.2", "task": "maze"}, "fig7.2 is a sweep of n-step"),
        ({"lambda_": 0.5}, "not an option here"),
    ],
    ids=str,
)
def test_what_has_no_meaning_or_is_past_a_limit_is_refused(options, cause):
    with pytest.raises(Refusal, match=cause):
        tracetui.sweep(**options)


def test_only_a_sweep_takes_a_list():
    with pytest.raises(Refusal, match="only a sweep takes a list"):
        tracetui.steps(lam=[0, 0.5])
