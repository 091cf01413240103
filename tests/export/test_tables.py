"""The worked table: vectors as columns, Markdown and LaTeX, and the λ-return against λ."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from rich.cells import cell_len

import tracetui
from tests.cli.test_command import rows, strict_json
from tracetui.export.records import Records
from tracetui.export.tables import as_latex, as_markdown

MARCH = "steps --task walk5 --steer RRR --episodes 1"
AWKWARD = ["[a]|b", "*x*_y_", r"\input{z}", "50%&$#~^", "<i>--", "λ!`", "\x1b[2J\n"]


def markdown_rows(text):
    head, _, *body = (re.split(r"(?<!\\)\|", line)[1:-1] for line in re.findall(r"(?m)^\|.*", text))
    return [{a.strip(): b.strip() for a, b in zip(head, row, strict=True)} for row in body]


def test_vectors_are_the_same_columns_in_every_format(command):
    expected = {"z(3)": 0.81, "z(4)": 0.9, "z(5)": 1, "V(1)": 0.5, "V(3)": 0.662, "V(5)": 0.7}
    head, *lines = command(MARCH)[1].split("\n")
    for last in (
        rows(command(f"{MARCH} --vectors --format csv")[1])[-1],
        strict_json(command(f"{MARCH} --vectors --format json")[1])["steps"][-1],
        markdown_rows(command(f"{MARCH} --vectors --format markdown")[1])[-1],
        dict(zip(head.split(), lines[2].split(), strict=True)),
    ):
        assert {name: float(last[name]) for name in expected} == pytest.approx(expected)
    assert "$0.81$ & $0.9$ & $1$ & $0.5$" in command(f"{MARCH} --vectors --format latex")[1]


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        ("--task walk5", True),
        ("--task walk5 --no-vectors", False),
        ("--task walk5 --format csv", False),
        ("--episodes 1", False),
        ("--episodes 1 --vectors", True),
    ],
)
def test_a_plain_table_has_the_vectors_where_they_fit(options, shown, command):
    assert ("V(1)" in command(f"steps {options}")[1].split("\n")[0]) == shown


def test_the_columns_of_other_learners(command):
    def last(options):
        return rows(command(f"steps {options} --episodes 1 --vectors --format csv")[1])[-1]

    assert list(last("--states 2 --method n-step"))[-3:] == ["rms", "V(1)", "V(2)"]
    grouped = last("--states 6 --features groups:2")
    assert list(grouped)[-4:] == ["z(1)", "z(2)", "w(1)", "w(2)"]
    values = tracetui.steps(states=6, features="groups:2", episodes=1).values[-1]
    assert [float(grouped["w(1)"]), float(grouped["w(2)"])] == values[[0, -1]].tolist()
    row = last("--task grid")
    pair = f"({row['state']},{row['action']})"
    assert (row[f"z{pair}"], row[f"Q{pair}"]) == ("1.0", "0.4")


def test_a_long_plain_table_keeps_its_columns(command):
    lines = command("steps --episodes 30")[1].split("\n\n")[0].split("\n")
    assert len(lines) > 1000 and len(set(map(len, lines))) == 1


@pytest.mark.parametrize("line", [MARCH, "sweep --runs 2", "returns", "returns --lambda 0,1"])
def test_endings_pick_markdown_and_latex(line, command):
    length = len(rows(command(f"{line} --format csv")[1]))
    assert command(f"{line} --output t.md")[0] == command(f"{line} --output t.TEX")[0] == 0
    assert len(markdown_rows(Path("t.md").read_text("utf-8"))) == length
    latex = Path("t.TEX").read_text("ascii")
    assert latex.count("\\\\\n") == length + latex.count(r"\begin{tabular}")


def awkward_records():
    table = [{"state": name, f"V({name})": -1.5e35} for name in AWKWARD]
    table = [{"state": row["state"]} | dict.fromkeys(table[2], -1.5e35) | row for row in table]
    return Records("steps", table, caption=lambda: " ".join(AWKWARD))


def test_names_stay_text_in_markdown():
    from markdown_it import MarkdownIt

    parsed = MarkdownIt().enable("table").parse("".join(as_markdown(awkward_records())))
    inline = [child for token in parsed for child in token.children or ()]
    assert {child.type for child in inline} == {"text"}
    assert {*AWKWARD[:-1], r"\x1b[2J\n"} <= {child.content for child in inline}


def test_names_stay_text_in_latex():
    text = "".join(as_latex(awkward_records()))
    assert r"{[}a]$|$b & $-1.5 \times 10^{35}$" in text and r"50\%\&\$\#" in text
    assert r"\input" not in text and "\x1b" not in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles_with_no_package(command):
    lines = [f"{MARCH} --vectors", "sweep traces --runs 2 --episodes 200", "returns"]
    body = "\n".join([*(command(f"{line} --format latex")[1] for line in lines)])
    body += "\n" + "".join(as_latex(awkward_records()))
    Path("t.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}")
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "t.tex"], capture_output=True)
    assert done.returncode == 0, done.stdout.decode(errors="replace")


def test_the_lambda_return_against_lambda(command):
    # Two returns of 0.5 and then the full one of 1: G = 0.5 + 0.5λ².
    table = rows(command("returns --task walk5 --steer RRR --lambda 0:1:0.25 --format csv")[1])
    lams = [float(row["lambda"]) for row in table]
    assert lams == [0, 0.25, 0.5, 0.75, 1]
    assert [float(row["lambda_return"]) for row in table] == [0.5 + 0.5 * lam**2 for lam in lams]
    assert "λ-return against λ" in command("returns --lambda 0:1:0.25")[1]


def test_each_lambda_gives_what_it_gives_alone(command):
    document = strict_json(command("returns --step 500 --lambda 0.3,0.8 --format json")[1])
    alone = [tracetui.returns(500, lam=lam)[0].lambda_return for lam in (0.3, 0.8)]
    assert [row["lambda_return"] for row in document["lambda_returns"]] == alone
    again = command(document["command"].removeprefix("tracetui") + " --format json")[1]
    assert strict_json(again) == document


def test_bare_returns_has_a_blend_to_show(command):
    table = rows(command("returns --format csv")[1])
    assert len({round(float(row["return"]), 2) for row in table[:8]}) >= 5


def test_states_keep_their_names_and_the_names_stay_text(command):
    Path("own.csv").write_text("from,to,probability,reward\n=A1,名_2,1,1\n名_2,end,1,2\n", "utf-8")
    line = "steps --task own.csv --episodes 1 --vectors --format"
    last = rows(command(f"{line} csv")[1])[-1]
    assert (last["state"], last["next_state"], last["z(=A1)"]) == ("名_2", "end", "0.9")
    assert rows(command(f"{line} csv")[1])[0]["state"] == "'=A1"
    assert markdown_rows(command(f"{line} markdown")[1])[-1][r"V(名\_2)"] == "0.8"
    assert strict_json(command(f"{line} json")[1])["states"] == ["=A1", "名_2"]
    assert len({cell_len(each) for each in command(f"{line} table")[1].split("\n")[:3]}) == 1
    assert tracetui.steps(task="own.csv", episodes=1).next_state.tolist() == ["名_2", "end"]
    assert "from state =A1" in command("returns --task own.csv")[1]


def test_batch_updating_has_no_alpha(command):
    table = rows(command("sweep --method td,batch --lambda 0 --alpha 0.1 --runs 2 --format csv")[1])
    assert [row["alpha"] for row in table] == ["0.1", ""]
    for format in ("table", "markdown"):
        assert "α" not in command(f"sweep sutton88-3 --runs 2 --format {format}")[1]


def test_the_car_s_state_takes_two_columns(command):
    options = {"task": "car", "episodes": 1, "cap": 5}
    table = rows(command("steps --task car --episodes 1 --cap 5 --vectors --format csv")[1])
    log = tracetui.steps(**options)
    assert [[float(row["position"]), float(row["velocity"])] for row in table] == log.state.tolist()
    assert float(table[-1]["next_velocity"]) == log.next_state[-1, 1] and "w(0,2)" in table[0]


@pytest.mark.parametrize("name", ["x;=1+1;y", "x; @SUM(1)", 'x;"=1+1', "=1;+1"])
def test_no_part_of_a_name_is_a_formula_where_semicolons_split(name):
    tracetui.steps(task=[(name, "end", 1, 1)]).save("out.csv", vectors=True)
    parts = re.split("[;\n]", Path("out.csv").read_text("utf-8").replace(",", ";"))
    assert len(parts) > 100 and not [part for part in parts if re.match(r'[ "]*[=+@]', part)]
