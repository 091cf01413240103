"""The scripted episodes, from short to long. Each is a steered run of a real task."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

from tracetui.settings.options import read_options
from tracetui.settings.settings import Settings, resolve
from tracetui.tasks.chain import Chain

# A task's options, and the moves of each episode.
SCRIPTS: dict[str, list[tuple[dict[str, Any], str]]] = {
    "td": [
        *(({"states": 3}, moves) for moves in ("RR", "LL", "RLRR", "RR RR", "RR LL", "LRLRRR")),
        ({"states": 3}, "RR RLRR"),
        ({"states": 5}, "RRR"),
        ({"states": 5}, "RRR LRRLRRR"),
        ({"states": 5}, "LLL RRLLLRLRRRR LLRLL"),
        ({"states": 19}, f"{'R' * 10} {'RLLR' * 9 + 'L' * 10} {'RRL' * 8}RR"),
        ({"states": 19}, f"{'L' * 9 + 'R' * 9 + 'RL' * 40 + 'R' * 10} {'LLRL' * 4}LL"),
    ],
    "sarsa": [
        *(({"task": "room"}, moves) for moves in ("RR", "URR", "UURR", "RLRR", "RR RR", "DRRU")),
        ({"task": "room"}, "RR RDRU"),
        ({"task": "room"}, "RR DRUR"),
        ({"task": "room"}, "DRRU RLRDRU RUR"),
        ({"task": "cliff"}, f"RU{'R' * 11}D URDUUR{'RLR' * 5}RRRRRDD"),
        ({"task": "cliff"}, f"U{'RL' * 30}{'R' * 11}D LUUD{'R' * 11}D"),
    ],
}
SHORT = 25
# α, γ and λ. Long episodes get small step sizes, on which no right learner diverges.
FOR_SHORT = [(0.5, 1, 0.8), (0.5, 0.9, 0.8), (0.3, 0.6, 0.4), (0.2, 0.9, 0), (0.25, 1, 1)]
FOR_LONG = [(0.1, 1, 0.9), (0.1, 0.95, 0.5), (0.01, 0.9, 1)]


class Step(NamedTuple):
    state: int
    action: int
    reward: float
    next_state: int
    done: bool


@dataclass(frozen=True)
class Case:
    settings: Settings
    """They play these episodes in the app."""
    episodes: tuple[tuple[Step, ...], ...]
    states: int
    """Terminal ones included."""
    actions: int
    playable: bool = True
    """If not, its rewards are not those of its task."""

    @property
    def length(self) -> int:
        return sum(map(len, self.episodes))

    @property
    def live_states(self) -> range:
        """Those whose values are compared. A grid's goal is never left, so its values stay."""
        return range(self.states) if self.settings.control else range(1, self.states - 1)


@cache
def cases(method: str) -> tuple[Case, ...]:
    found = []
    for options, script in SCRIPTS[method]:
        moves = script.split()
        given = options | {"steer": "".join(moves), "episodes": len(moves)}
        settings = resolve(read_options(given))
        episodes = tuple(_play(settings, each) for each in moves)
        task = settings.task
        size = (task.states + 2, 2) if isinstance(task, Chain) else (task.states, task.actions)
        for alpha, gamma, lam in FOR_SHORT if len(script) <= SHORT else FOR_LONG:
            tuned = settings.change(alpha=alpha, gamma=float(gamma), lam=float(lam))
            found.append(Case(tuned, episodes, *size))
    found.sort(key=lambda case: case.length)
    # A walk pays only at its end, which would hide what is done with the other rewards.
    tolls = tuple(step._replace(reward=step.reward - 0.25) for step in found[0].episodes[0])
    return *found, replace(found[0], episodes=(tolls,), playable=False)


def _play(settings: Settings, moves: str) -> tuple[Step, ...]:
    task, steps = settings.task, []
    state = task.start if isinstance(task, Chain) else int(task.start.argmax())
    for letter in moves:
        if isinstance(task, Chain):
            action, arrival = "LR".index(letter), task.moves.item(state, task.steered(letter))
            reward, done = task.reward.item(arrival), task.terminal.item(arrival)
        else:
            action = task.letters.index(letter)
            place = state, action, 0
            arrival, reward = task.arrival.item(place), task.reward.item(place)
            done = task.ends.item(place)
        steps.append(Step(state, action, reward, arrival, done))
        state = arrival
    assert [step.done for step in steps] == [False] * (len(steps) - 1) + [True], moves
    return tuple(steps)
