"""The scripted episodes, from short to long."""

from dataclasses import replace
from functools import cache
from itertools import count, groupby
from typing import Any

from tracetui.checker.record import Case, PlayedEpisodes, Transition
from tracetui.runs.run import frames
from tracetui.settings.options import read_options
from tracetui.settings.settings import resolve

# Steered runs of real tasks, so that the app can show them: options, states, each episode's moves.
WALKS: list[tuple[dict[str, Any], int, str]] = [
    *(({"states": 3}, 5, moves) for moves in ("RR", "LL", "RLRR", "RR RR", "RR LL", "LRLRRR")),
    ({"states": 3}, 5, "RR RLRR"),
    ({"states": 5}, 7, "RRR LRRLRRR"),
    ({"states": 5}, 7, "LLL RRLLLRLRRRR LLRLL"),
    ({"states": 19}, 21, f"{'L' * 9 + 'R' * 9 + 'RL' * 40 + 'R' * 10} {'LLRL' * 4}LL"),
]
GRIDS: list[tuple[dict[str, Any], int, str]] = [
    *(({"task": "room"}, 6, moves) for moves in ("RR", "UURR", "RLRR", "RR RR", "RR RDRU")),
    ({"task": "room"}, 6, "DRRU RLRDRU RUR"),
    ({"task": "cliff"}, 48, f"U{'RL' * 45}{'R' * 11}D LUUD{'R' * 11}D"),
]
# Paths through seven states that pay at every step, which no walk does. Time runs out at a `!`,
# and the rest is for learners that play on. The two of a pair are equally long.
PATHS = (
    ("2 3 6", "4 4 0"),
    ("3 3 2 6", "1 2 1 0"),
    ("3 2 3! 4 6, 3 2 6", "2 2 5! 1 0, 4 4 0"),
    (
        "3 2 3 4 3 4 0, 3 4 4 3 2! 1 0, 3 2 1 2 3 4 5 6",
        "1 2 3 4 5 5 6, 5 5 5 1 5! 3 6, 2 3 3 3 2 2 1 0",
    ),
)
LONG_PATH = ", ".join(["3 2 3 3 4 3 2 1 2 3 4 5 4 3 4 5 6", "3 4 3 2 3 4 2! 1 0"] * 2)
EVERY_ACTION = "3 " * 26 + "3! 6"
"""Until a state's actions all have values, a cut there looks like a bootstrap from a zero."""
PILE_UP = "1 2 4 5 " + "3 " * 60 + "2 3 " * 30 + "6"
MANY_EPISODES = ", ".join(["3 0", "5 4 6", "1 2 1 0", "4 4 3 5 6", "2 5 1 3 2 0"] * 5)
FINISHING_EPISODES = 5000
SHORT = 25
EPSILON = 0.4
# α, γ and λ. Long episodes get small step sizes, on which no right learner diverges.
FOR_SHORT = [(0.5, 1.0, 0.8), (0.5, 0.9, 0.8), (0.3, 0.6, 0.4)]
FOR_PATHS = [*FOR_SHORT, (0.2, 0.9, 0.0), (0.25, 1.0, 1.0)]
FOR_LONG = (0.05, 0.95, 0.9)
UNFADED = (0.002, 1.0, 1.0)


@cache
def cases(control: bool) -> tuple[Case, ...]:
    actions = 4 if control else 2
    found = []
    for task, states, script in GRIDS if control else WALKS:
        options = task | {"steer": script.replace(" ", ""), "episodes": len(script.split())}
        episodes = _steered(options)
        is_short = sum(map(len, episodes)) <= SHORT
        for numbers in FOR_SHORT if is_short else [FOR_LONG]:
            found.append(Case(episodes, states, actions, control, *numbers, options, EPSILON))
    found.sort(key=lambda case: case.length)
    tolls = tuple(step._replace(reward=step.reward - 0.25) for step in found[0].episodes[0])
    found.append(replace(found[0], episodes=(tolls,), options=None))

    def add(paths: str, numbers: tuple[float, float, float], unit: float = 1.0) -> None:
        episodes = _paying(paths, actions, unit)
        found.append(Case(episodes, 7, actions, control, *numbers, epsilon=EPSILON))

    for paths, twin in PATHS:
        for numbers in FOR_PATHS:
            add(paths, numbers)
        add(twin, (0.5, 0.8, 0.6), -1.5)  # the same times, to hold a step size's schedule to
    for unit in (1e4, -1e4, 1e-4):  # to show up clipping on either side, and rounding
        add(PATHS[-1][0], FOR_SHORT[1], unit)
    for paths in (LONG_PATH, EVERY_ACTION, MANY_EPISODES):
        add(paths, FOR_LONG)
    add(PILE_UP, UNFADED)
    return tuple(found)


def trial_case() -> Case:
    """For finding out how a learner is called, and whether it learns V or Q."""
    return Case(_paying(PATHS[-1][0], 4), 7, 4, True, *FOR_SHORT[1], epsilon=EPSILON)


def greedy_case(epsilon: float) -> Case:
    return replace(trial_case(), episodes=_paying(MANY_EPISODES, 4), epsilon=epsilon)


@cache
def finishing_case() -> Case:
    """For a learner that counts its own episodes: enough to see it end, and what it returns."""
    paths = ", ".join(f"{1 + turn % 5} 6" for turn in range(FINISHING_EPISODES))
    return replace(trial_case(), episodes=_paying(paths, 4))


def _steered(options: dict[str, Any]) -> PlayedEpisodes:
    played = groupby(frames(resolve(read_options(options))), lambda frame: frame.episode)
    return tuple(tuple(map(_step, episode)) for _, episode in played)


def _step(frame: Any) -> Transition:
    action = "LR".index(frame.action) if isinstance(frame.action, str) else int(frame.action)
    return Transition(
        frame.state, action, float(frame.reward), frame.next_state, frame.end == "terminal"
    )


def _paying(paths: str, actions: int, unit: float = 1.0) -> PlayedEpisodes:
    """Most rewards are costs, so that even a greedy learner tries several actions."""
    turns, episodes = count(), []
    for path in map(str.split, paths.split(",")):
        states = [int(word.rstrip("!")) for word in path]
        steps, late = [], False
        for index, turn in zip(range(1, len(path)), turns, strict=False):
            late |= path[index].endswith("!")
            reward = unit * (turn * 5 % 11 - 7.5) / 4
            done = index == len(path) - 1
            action = (turn * turn // 3 + turn // 12) % actions
            cut = late and not done
            steps.append(Transition(states[index - 1], action, reward, states[index], done, cut))
        episodes.append(tuple(steps))
    return tuple(episodes)
