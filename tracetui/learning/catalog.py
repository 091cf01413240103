"""Every method by name. The options, the form, the help and the Python API read this table."""

from tracetui.learning.batch import BatchTD
from tracetui.learning.forward import LambdaReturn, NStepTD, OnlineLambdaReturn
from tracetui.learning.method import Method
from tracetui.learning.sarsa import Sarsa, TrueOnlineSarsa, Watkins
from tracetui.learning.td import TD, OfflineTD, TrueOnlineTD
from tracetui.learning.traces import TRACES

METHODS: dict[str, type[Method]] = {
    "td": TD,
    "offline-td": OfflineTD,
    "lambda-return": LambdaReturn,
    "online-lambda-return": OnlineLambdaReturn,
    "n-step": NStepTD,
    "batch": BatchTD,
    "sarsa": Sarsa,
    "watkins": Watkins,
}
TRUE_ONLINE: dict[str, type[Method]] = {"td": TrueOnlineTD, "sarsa": TrueOnlineSarsa}
"""What a method becomes with dutch traces. The others do not take them."""


def traces_of(method: str) -> list[str]:
    """The built-in traces that it takes."""
    if "trace" not in METHODS[method].takes:
        return []
    names = []
    for name, trace in TRACES.items():
        if trace.true_online and method not in TRUE_ONLINE:
            continue
        if trace.clears and not METHODS[method].control:
            continue
        names.append(name)
    return names
