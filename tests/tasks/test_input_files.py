"""Walks files and maps, as people save them."""

import os
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tracetui
from tracetui import Refusal, limits
from tracetui.tasks.chain import load_chain
from tracetui.tasks.grids import parse_map
from tracetui.tasks.walks_file import parse_walks


def saved(content, name="input.txt"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


@pytest.mark.parametrize(
    "content",
    [
        "2 3 4\n2 1 2 1 0\n",
        "2 3 4\r\n2 1 2 1 0",
        "2 3 4\r2 1 2 1 0\r",
        "\ufeff2,3,4,,\n,,,,\n2,1,2,1,0\n",
        "2;3;4\n\n  2\t1\t2\t1\t0  \n",
        "[[2, 3, 4],\n [2, 1, 2, 1, 0]]",
        "(2, 3, 4)\n(2, 1, 2, 1, 0)",
        '"2","3","4"\n"2","1","2","1","0"\n',
        "# mine\n2 3 4 # right\n2 1 2 1 0\n",
        "Walks for week 3\nstep 1,step 2,step 3\n2 3 4\n2 1 2 1 0\n",
        "2.0,3.0,4.0\n2.0,1.0,2.0,1.0,0.0\n",
        "2.000e+00 3.000e+00 4.000e+00\n2 1 2 1 0\n",
        "2\u00a03\u00a04\n2 1 2 1 0\n",
        "États visités\n2 3 4\n2 1 2 1 0\n".encode("cp1252"),
    ],
    ids=repr,
)
def test_a_walks_file_as_people_save_it(content):
    log = tracetui.steps(states=3, walks=saved(content))
    assert log.next_state.tolist() == [3, 4, 1, 2, 1, 0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("2 3 4\n\n2 4\n", "line 3: the move 2 -> 4 is impossible"),
        ("2 3 4 3 4\n", "line 1: the move 4 -> 3 is impossible, since 4 ends"),
        ("1 0\n", "starts at 1, not at the start state 2"),
        ("2 3\n", "stops at 3"),
        ("2 3 4\n2 l 0\n", "line 2: 'l' is not a state number"),
        ("first 2 3 4\n2 1 0\n", "line 1: 'first' is not a state number"),
        ("2 2.5 3\n", "'2.5' is not a state number"),
        ("2 3 4\n#REF!,1,0\n", "line 2: '#REF!' is not a state number"),
        ("# nothing\n", "no episodes"),
        ("2 3 4\n".encode("utf-16"), "save it as UTF-8"),
    ],
    ids=repr,
)
def test_a_faulty_walks_file_is_refused_with_its_line(content, cause):
    with pytest.raises(Refusal, match=cause):
        tracetui.steps(states=3, walks=saved(content))


def test_each_so_many_lines_make_a_run():
    name = saved("2 3 4\n2 1 0\n2 1 2 3 4\n2 3 4\n")
    assert tracetui.sweep(states=3, walks=name).curves.shape[2] == 4
    result = tracetui.sweep(states=3, walks=name, episodes=2, lam=0.9, alpha=0.5)
    halves = [[[2, 3, 4], [2, 1, 0]], [[2, 1, 2, 3, 4], [2, 3, 4]]]
    errors = [tracetui.Run(states=3, walks=half, alpha=0.5).seek().errors[1:] for half in halves]
    assert result.curves[0, 0] == pytest.approx(sum(errors) / 2)
    with pytest.raises(Refusal, match="do not divide into runs of 3"):
        tracetui.sweep(states=3, walks=name, episodes=3)


def test_a_file_over_the_limit_is_refused():
    with pytest.raises(Refusal, match="over the limit of 20 MB"):
        tracetui.steps(walks=saved(b" " * (limits.FILE_BYTES + 1)))


@pytest.mark.parametrize(
    "content",
    [
        "S.#\n..G\n",
        "\ufeffs.#\r\n..g",
        "\n  S . #\n  . . G\n\n",
        "S,.,#\n.,.,G\n",
        ",S,.,#,,\n,.,.,G,,\n,,,,,\n",
        "S\t.\t#\n.\t.\tG",
    ],
    ids=repr,
)
def test_a_map_as_people_save_it(content):
    frame = tracetui.Run(task=saved(content)).seek(0)
    assert frame.settings.world.layout.rows == ("S.#", "..G")
    assert frame.optimum.steps == 3


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("S..\n.G\n", "line 2, column 3: ragged"),
        ("S..\n\n.x G\n", "line 3, column 2: unknown cell 'x'"),
        ("S,,,G\n", "line 1, column 3: an empty cell"),
        ("S,.,,\n,,.,G\n", "line 2, column 1: an empty cell"),
        ("S\t.\n\t.\tG\n", "line 2, column 1: an empty cell"),
        ("S#G\n", "line 1, column 3: this goal is unreachable"),
        ("SCG\n", "line 1, column 3: this goal is unreachable"),
        ("SG#.\n", "line 1, column 4: this cell is unreachable"),
        ("SGS\n", "line 1, column 3: a second start"),
        ("..G\n", "no start"),
        ("S..\n", "no goal"),
        ("SG\n" + "..\n" * 5000, "over the limit of 10,000 cells"),
    ],
    ids=lambda each: repr(each)[:30],
)
def test_a_faulty_map_is_refused_with_its_line_and_column(content, cause):
    with pytest.raises(Refusal, match=cause):
        tracetui.Run(task=saved(content))


@settings(max_examples=400)
@given(
    st.text() | st.lists(st.sampled_from([*"01234 ,;#[]-.x\n", "2 3 4\n", "9" * 30])).map("".join)
)
def test_any_text_gives_whole_episodes_or_a_refusal(text):
    with suppress(Refusal):
        recording = parse_walks(text, process := load_chain("walk19", 3), "fuzz")
        assert all(process.path(recording.moves(k, 1))[-1] in (0, 4) for k in range(len(recording)))


@settings(max_examples=400)
@given(st.text() | st.text("SG.#C\n ", max_size=12))
def test_any_text_gives_a_world_with_a_way_out_or_a_refusal(text):
    with suppress(Refusal):
        assert parse_map(text, "fuzz").ends.any()


def test_a_sweep_reads_its_walks_from_a_pipe():
    reading, writing = os.pipe()
    os.write(writing, b"2 3 4\n2 1 0\n")
    os.close(writing)
    assert tracetui.sweep(states=3, walks=f"/dev/fd/{reading}").curves.shape[2] == 2
    os.close(reading)
