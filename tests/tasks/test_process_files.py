"""Users' own processes and episodes, as people save them."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import tracetui
from tracetui import Refusal
from tracetui.runs.walk import walks_text
from tracetui.settings.options import read_options
from tracetui.sweeps.grid import make_sweep
from tracetui.sweeps.partition import Partition
from tracetui.tasks.cells import read_number
from tracetui.tasks.episodes_file import parse_episodes
from tracetui.tasks.process_file import parse_process

HEAD = "from,to,probability,reward\n"
EXAM = HEAD + "A,B,0.5,1\nA,C,1/2,0\nB,end,1,2\nC,end,1,-1\n"
ROWS = [("A", "B", 0.5, 1), ("A", "C", "1/2", 0), ("B", "end", 1, 2), ("C", "end", 1, -1)]


def saved(text, name="exam.csv"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def truth(task, **options):
    chosen = tracetui.Run(task=task, **options).settings
    return dict(zip(chosen.process.names[1:], chosen.true_values.round(9).tolist(), strict=False))


@pytest.mark.parametrize(
    "text",
    [
        EXAM,
        "\ufeff" + EXAM.replace("\n", "\r\n\r\n"),
        "Exam 2, question 3\n,,,\n" + EXAM + "# the end\n",
        "sep=;\nFrom;To;Probability;Reward\nA;B;0,5;1\nA;C;0,50;0\nB;end;1;2,0\nC;end;1;−1\n",
        "REWARD\tnote\tP\tTo\tFrom\n1\tx\t50%\tB\tA\n0\t\t50 %\tC\tA\n+2\t\t100%\tend\tB\n"
        "-1\t\t1\tend\tC",
        ',state, next state, probability (%), reward,\n,A, B,50,1\n,B,end,100,"2,0"\n'
        ",A,C,50,0\n,C,end,100,-1,\n",
        "| from | to | p | r |\n|---|---|---|---|\n| A | B | ½ | 1 |\n| A | C | .5 | 0 |\n"
        "| B | end | 1 | 2 |\n| C | end | 1 | -1 |\n",
        EXAM.replace(",", "   "),
        "Rows: from, to, probability, reward\n" + EXAM + "#D,end,1,5\n",
    ],
    ids=range(9),
)
def test_a_process_as_people_save_it(text):
    assert truth(saved(text)) == {"A": 1, "B": 2, "C": -1}


@pytest.mark.parametrize(
    "rows",
    [
        ROWS,
        [HEAD.strip().split(","), *ROWS],
        [dict(zip(HEAD.strip().split(","), row, strict=True)) for row in ROWS],
        pandas.DataFrame(ROWS, columns=["From", "To", "Probability", "Reward"]).iloc[:, ::-1],
        dict(zip(HEAD.strip().split(","), zip(*ROWS, strict=True), strict=True)),
    ],
    ids=range(5),
)
def test_rows_from_python(rows):
    assert truth(rows, gamma=0.5) == {"A": 0.75, "B": 2, "C": -1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            HEAD + "A,B,1,0\n\nB,x,0.5,1\nB,y,0.4,1",
            "line 4: the probabilities from 'B' sum to 0.9,",
        ),
        (HEAD + "A,B,.5,0\nA,x,.5,0\nB,B,1,0\nB,x,0,0", "line 4: from 'B' no episode can end"),
        (HEAD + "A,b,1,0\nB,x,1,1", "line 2: 'b' has no rows; is it 'B'"),
        (HEAD + "A,x,02-Jan,0", "line 2: '02-Jan' is not a number; did a spreadsheet"),
        (HEAD + "A,x,1,0,5", "line 2: it has more numbers than columns"),
        (HEAD + 'A,x,1,"1,000"', "may mark thousands or decimals"),
        ("from;to;p;r\nA;x;0,5;1.000\nA;y;0,5;0", "may mark thousands or decimals"),
        (HEAD + "A,x,1,", "line 2: a probability or a reward is missing"),
        (HEAD + "A,x,1/0,0", "not a number"),
        (HEAD + "A,x,1,1 100/200", "not a number"),
        (HEAD + "A,x,2,0\nA,y,-1,0", "not between 0 and 1"),
        (HEAD + ",x,1,0", "name is missing"),
        (HEAD + "A,x,1,1e99", "over the limit"),
        (HEAD + "A,A,0.999999999,0\nA,x,0.000000001,0", "the limit is 2,000,000"),
        (HEAD + "".join(f"{k},x,1,0\n" for k in range(2001)), "2,001 states; the limit"),
        (HEAD, "no moves"),
        ("from,to,probability,rewrad\nA,x,1,0", "one column called reward"),
        ("A,B,0.5,1\n", "lacks a process's header"),
        ((HEAD + "é,x,1,0").encode("cp1252"), "save the file as UTF-8"),
    ],
    ids=lambda each: repr(each)[-30:],
)
def test_a_faulty_process_is_refused_with_its_cause(text, cause):
    with pytest.raises(Refusal, match=cause):
        tracetui.Run(task=saved(text))


@pytest.mark.parametrize(
    ("text", "mark", "value"),
    [
        ("1,234.5", ".", 1234.5),
        ("1.234,5", ",", 1234.5),
        ("1 000", ".", 1000),
        ("1,500", ",", 1.5),
        ("(2.5)", ".", -2.5),
        ("１．５", ".", 1.5),
    ],
)
def test_numbers_with_thousands(text, mark, value):
    assert read_number(text, mark) == value


def test_the_start_the_first_values_and_walks_go_by_name():
    task = saved(EXAM.replace("B", "café au lait").replace("C", "状態#1"))
    walks = saved("Week 3\nA, café au lait, end\nA 状態#1 end # short\n", "walks.txt")
    log = tracetui.steps(task=task, walks=walks, alpha=0.5, lam=0, initial="A=0.5,café au lait=1")
    assert log.reward.tolist() == [1, 2, 0, -1]
    assert_allclose(log.values[-1], [0.625, 1.5, -0.5])
    run = tracetui.Run(task=task, start="状態#1", initial={"A": 2})
    assert (run.seek(1).reward, run.seek(1).values[0]) == (-1, 2)
    chosen = tracetui.Run(task=task, episodes=9).settings
    again = tracetui.steps(task=task, walks=saved("".join(walks_text(chosen, 9)), "again.txt"))
    assert np.array_equal(again.values, tracetui.steps(task=task, episodes=9).values)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"start": "D"}, "'D' is not a state; there are 'A', 'B', 'C'"),
        ({"start": "end"}, "'end' is terminal"),
        ({"initial": "A=1,Z=2"}, "'Z' is not a state"),
        ({"initial": "A=1,A=2"}, "twice"),
        ({"initial": "A=1,B"}, "a list such as"),
        ({"steer": "R"}, "have no directions"),
        ({"walks": [["A", "end"]]}, "the move A -> end is impossible"),
        ({"walks": [["A", "b", "end"]]}, "'b' is not a state of"),
        ({"walks": [["A", "B", "end"]], "start": "B"}, "not at the start state B"),
    ],
    ids=str,
)
def test_options_that_do_not_fit_the_process(options, cause):
    with pytest.raises(Refusal, match=cause):
        tracetui.Run(task=saved(EXAM), **options)


def test_a_walk_cannot_say_which_of_two_rewards_it_got():
    with pytest.raises(Refusal, match="several rewards"):
        tracetui.Run(task=[("A", "x", 0.5, 1), ("A", "x", 0.5, 2)], walks=[["A", "x"]])


def test_large_values_are_not_called_divergence():
    rows = [(*row[:3], 1000 * row[3]) for row in ROWS]
    assert not tracetui.sweep(task=rows, runs=3).diverged.any()


@pytest.mark.parametrize(
    "text",
    [
        "A,0,B,0\nB,1.5\n",
        "Episodes\r\nA, 0, B, 0,,\r\n,,\r\nB, 3/2 # lucky\r\n",
        "A;0;B;0\nB;1,5\n",
        "A 0 B 0 T\nB 1.5 T",
        "Example 6.4\n1. A,0,B,0;\nEpisode 2: B,1.5;\n#done\n",
        "0,1,2,3\nA,0,B,0\nB,1.5,,\n",
        "[('A', 0), ('B', 0)]\n[('B', 1.5)]\n",
    ],
    ids=repr,
)
def test_episodes_as_people_save_them(text):
    task = "episodes:" + saved(text)
    assert truth(task) == {"A": 0.75, "B": 0.75}
    assert tracetui.steps(task=task).reward.tolist() == [0, 0, 1.5]
    result = tracetui.sweep(task=task)
    assert result.curves.shape[2] == 2 and result.sweep.runs == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A,0,B\nB,1", "line 1: 'B' has no reward"),
        ("A,1\nA,x", "line 2: 'x'"),
        ("# A", "no episodes"),
        ("A,0,B,0\nB,1\nB,0\nB 1", "line 4"),
        ("B 1\nB,1\nB,0", "line 1"),
        ("A,O,B,O\nB,1", "line 1: 'O'"),
        ("A,1\nA,2\nSource: us", "line 3"),
        ("Example 6.4\nA 0 B 0\nB 1", "line 1: is it an episode"),
        ("A,0,B,0\nb,1", "line 2: 'b' and 'B' differ in case"),
    ],
)
def test_faulty_episodes_are_refused(text, cause):
    with pytest.raises(Refusal, match=cause):
        tracetui.Run(task="episodes:" + saved(text))


PIECES = [*'AB01,,;\n\n"/%.- ', "0.5", "end", "1e999", "A,end,1,0\n"]


@settings(max_examples=500)
@given(st.text() | st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_gives_a_process_that_can_be_solved_or_a_refusal(text):
    for parse, whole in ((parse_process, HEAD + text), (parse_episodes, text)):
        with suppress(Refusal):
            assert np.isfinite(parse(whole, "fuzz").true_values(1)).all()


def test_rows_whose_states_sound_like_a_header():
    assert truth([("source", "target", 1, 2)]) == {"source": 2}


def test_first_values_from_a_series():
    run = tracetui.Run(task=ROWS, initial=pandas.Series({"B": 1.0}), lam=np.array(0.5))
    assert run.seek(0).values.tolist() == [0, 1, 0]


def test_rare_long_episodes_count_toward_the_size_of_a_job():
    far = [("A", "x", 0.9999, 1), ("A", "B", 1e-4, 0), ("B", "B", 0.999999, 1), ("B", "x", 1e-6, 0)]
    grid = make_sweep(None, read_options({"task": far, "runs": 3000}, sweep=True))
    assert len(next(iter(Partition(grid, np.zeros((4, 20))))).runs) <= 8
    with pytest.raises(Refusal, match="limited to 700 steps"):
        tracetui.Run(task=far, method="online-lambda-return")


@pytest.mark.parametrize(
    ("options", "typed"),
    [
        ({"task": ROWS}, False),
        ({"trace": lambda z, x, *_: z + x}, False),
        ({"task": "student"}, True),
    ],
)
def test_json_gives_no_command_for_what_only_python_can_give(options, typed):
    for result in (tracetui.sweep(runs=1, **options), tracetui.steps(episodes=1, **options)):
        result.save("out.json")
        assert (json.loads(Path("out.json").read_text())["command"] is not None) == typed
