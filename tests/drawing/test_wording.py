"""How learners and numbers are named."""

from dataclasses import replace

import pytest

from tracetui.drawing.wording import learner_names
from tracetui.settings.settings import resolve


@pytest.mark.parametrize(
    ("learners", "names"),
    [
        ([{"method": "sarsa"}, {"method": "watkins"}], ["Sarsa(λ)", "Watkins's Q(λ)"]),
        ([{}, {"method": "n-step"}], ["TD(λ)", "n-step TD"]),
        (
            [{}, {"lam": 0.5}, {"method": "n-step"}],
            ["TD(λ) λ 0.9", "TD(λ) λ 0.5", "n-step TD"],
        ),
        ([{}, {"tau": 3.0}], ["no τ", "τ 3"]),
        ([{"alpha": 0.1}, {"alpha": 0.10000001}], ["α 0.1", "α 0.10000001"]),
        ([{"initial": -1.0}, {}], ["initial −1", "initial 0"]),
        ([{}, {"lam": 0.5}, {}], ["λ 0.9", "λ 0.5", "λ 0.9 (2)"]),
        ([{}, {}], ["replacing λ 0.9", "replacing λ 0.9 (2)"]),
    ],
)
def test_learners_are_named_by_what_sets_them_apart(learners, names):
    assert learner_names([resolve(each) for each in learners]) == names


def test_a_users_trace_keeps_its_file_only_where_that_tells_it_apart():
    def names(*traces):
        return learner_names([replace(resolve({}), trace=trace) for trace in traces])

    assert names("dutch", "rules/mine.py:capped") == ["dutch", "capped"]
    assert names("dutch", "mine.py:dutch") == ["dutch", "mine.py:dutch"]
