"""Every task by name."""

import os

from tracetui.errors import Refusal, quoted
from tracetui.files import read_text
from tracetui.tasks.chain import CHAINS, load_chain
from tracetui.tasks.grids import INLINE, MAPS, built_in, inline_map, parse_map
from tracetui.tasks.gym import gym_world
from tracetui.tasks.process import Process
from tracetui.tasks.world import World

Task = Process | World
MEANINGS = {
    "walk19": "the book's random walk: −1 on the left, +1 on the right",
    "walk5": "five states, small enough to work by hand",
    "walk1000": "jumps of up to 100 states; try groups of them as features",
    "drift": "ten states, mostly rightward; try overlapping features",
    "grid": "an open room, with +1 at the goal",
    "windy": "a wind pushes upward, and every step costs 1",
    "cliff": "the short way runs beside a fall that costs 100",
    "maze": "walls between the start and the goal",
    "room": "six cells, small enough to work by hand",
}
NAMES = (*CHAINS, *MAPS)


def load_task(name: str) -> Task:
    if name in CHAINS:
        return load_chain(name)
    if name in MAPS:
        return built_in(name)
    if name.startswith(INLINE):
        return inline_map(name)
    if name.startswith("gym:"):
        return gym_world(name)
    if os.path.exists(os.path.expanduser(name)):
        return parse_map(read_text(name), name)
    raise Refusal(f"{quoted(name)} is not a map file, gym:ID or one of {', '.join(NAMES)}")
