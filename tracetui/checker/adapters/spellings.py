"""The usual names for each thing that a learner takes or keeps.

Names are matched whole, in lower case and without their underscores.
"""

import re
from collections.abc import Mapping
from functools import cache

COUNT = "(n|nb|nr|no|num|number|max|total|train|training)(of)?"
FEATURES = "(x|phi|features?)"
STATE = f"(s|st|state|obs|observation|pos|position|{FEATURES})(idx|index|id)?"
ACTION = "(a|act|action)(idx|index|id)?"
NOW = "(cur|curr|current|old|prev|previous|last|this)"
NEXT = "(next|new|nxt|n|successor)"
PRIME = "(2|p|prime|next|new|dash|tp1|t1|plus1)"

SETTINGS = {
    "lam": "(td|trace|sarsa|elig|eligibility|et|var|val|value|param|my|[mpf])?"
    "(lam|lamb|lambd|lambda+s?|lambtha|lamda|lamba|lmb|lmbd|lmbda|lmda|lmd|lbd|lbda|ld|llambda|λ)"
    "(val|value|param|parameter|factor|coef|coeff|decay|rate|trace)?"
    "|(e?traces?|elig|eligibility|eligibilitytrace)decay(rate|factor)?",
    "alpha": "(init|initial|start)?(alpha|alfa|α|lr|learn(ing)?rate|stepsize|eta)(0|init|start)?",
    "gamma": "gamma|gama|gam|γ|df|discount(ing)?(factor|rate)?|rewarddecay",
    "epsilon": "(init|initial|start)?(epsilon|eps|ε|exploration(rate)?)(0|init|start)?|egreedy",
    "episodes": f"({COUNT})*(episodes?|iters?|iterations?|epochs?|trials|games)(num|count|s)?"
    f"|{COUNT}(eps?|epis?)|epis?",
    "cap": f"({COUNT})*((episode|ep)?(time)?steps?|episodelen(gth)?|length)(per(episode|ep))?"
    "|horizon|maxt|tmax|steplimit",
    "n_states": f"{COUNT}(s|states?|obs|observations)|(state|obs)s?(space)?(size|count|num|dim|n)",
    "n_actions": f"{COUNT}(a|acts?|actions?)|(a|actions?)(space)?(size|count|num|dim|n)",
    "n_features": f"({COUNT})(features?|weights)|features?(vector)?(size|count|dim|len)|dim",
    "initial": "(init|initial|default|start)(v|q|val|values?|qvalues?)?|(v|q)(0|init)",
}
THINGS = {
    "env": "env|environment|mdp|mrp|world|game|gridworld|task|problem|maze",
    "values": "v|vs|(state)?values?(table|function|fn|func|estimates?)?"
    "|v(table|values?|hat|func|function|pi|est)",
    "action_values": "q|qs|qsa|q(table|tab|values?|vals?|matrix|func|function|hat)"
    "|(state)?actionvalues?(table|function)?",
    "weights": "w|weights?|theta|θ",
    "traces": "z|e|et|e?traces?|elig|eligibilit(y|ies)(traces?|table)?|etable|eligtraces?",
    "policy": "pi|π|(behaviou?r|random)?policy(fn|func|function)?",
    "features": "x|phi|φ|(get)?features?(fn|func|function|vector|map|extractor)?|featuri[sz]er?",
    "states": "(all|get)?states|(get)?(s|state|observation)(space|list)",
    "actions": "(all|get|valid|legal|possible|available)*actions|(get)?(a|action)(space|list|set)",
    "recordings": "trajectories|sequences|walks|data|dataset|rollouts|histories|trainingset",
    "recording": "trajectory|traj|sequence|transitions|rollout|history",
    "player": "(generate|gen|sample|play|run|get)(episode|trajectory)(fn|func)?|episodegenerator",
    "transition": "transition|experience|sample|sarsa?",
    "agent": "agent|learner",
    "settings": "args|config|cfg|params|hyperparams|hyperparameters|opts|options|settings",
}
TABLES = ("values", "action_values", "weights")
FIELDS = {
    "next_state": f"{NEXT}{STATE}|{STATE}{PRIME}",
    "next_action": f"{NEXT}{ACTION}|{ACTION}{PRIME}",
    "state": f"{NOW}?{STATE}(t|0|1)?",
    "action": f"{NOW}?{ACTION}(t|0|1)?",
    "reward": f"{NEXT}?(r|rew|rwd|reward)(t|1|{PRIME})?",
    "done": "d|(is)?(done|term|terminal|terminated?|end|ended|over|finished|complete)",
    "truncated": "trunc|truncated",
}
"""Of one step."""

QUANTITIES = {
    "lambda": "lam",
    **{role: role for role in ("alpha", "gamma", "epsilon", "episodes", "cap", "initial")},
    **{role: role for role in ("n_states", "n_actions", "n_features", "env", "policy", "features")},
    "V": "values",
    "Q": "action_values",
    "w": "weights",
    "trajectories": "recordings",
    **{field: field for field in FIELDS},
}
"""What `--name` can bind, each with its role."""
_own_names: dict[str, str] = {}


def _look_up(table: dict[str, str], name: str) -> str | None:
    plain = name.lower().replace("_", "")
    return next((role for role, usual in table.items() if re.fullmatch(usual, plain)), None)


@cache
def role_of(name: str) -> str | None:
    if name in _own_names:
        return None if _own_names[name] in FIELDS else _own_names[name]
    return _look_up(SETTINGS | THINGS, name)


@cache
def field_of(name: str) -> str | None:
    if name in _own_names:
        return _own_names[name] if _own_names[name] in FIELDS else None
    field = _look_up(FIELDS, name)
    primed = name.endswith("_") and field in ("state", "action")  # s_ stands for s′
    return f"next_{field}" if primed else field


def use_names(names: Mapping[str, str]) -> None:
    """The user's own, each with its quantity. They hold for the rest of this process."""
    _own_names.update({name: QUANTITIES[quantity] for name, quantity in names.items()})
    role_of.cache_clear()
    field_of.cache_clear()


def is_features(name: str) -> bool:
    """Whether a step's name for a state asks for its features."""
    return re.search(FEATURES, name.lower().replace("next", "").replace("nxt", "")) is not None


def roles_of(parameters: list[str]) -> dict[str, str | None]:
    """A role that the user has bound to one parameter is not also another's."""
    taken = {_own_names[name] for name in parameters if name in _own_names}
    roles = {name: role_of(name) for name in parameters}
    for name in parameters:
        if roles[name] in taken and name not in _own_names:
            roles[name] = None
    return roles


def fields_of(names: list[str]) -> list[str | None]:
    """Of two states, as in `prev_state, state` or `s, s1`, the second is the next one."""
    fields: list[str | None] = []
    for field in map(field_of, names):
        again = field in fields and field in ("state", "action")
        fields.append(f"next_{field}" if again else field)
    return fields
