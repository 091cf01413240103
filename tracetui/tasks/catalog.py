"""Every task by name."""

import os

from tracetui.errors import Refusal, quoted
from tracetui.files import read_text
from tracetui.tasks.chain import CHAINS, Chain
from tracetui.tasks.grids import MAPS, built_in, parse_map
from tracetui.tasks.gym import gym_world
from tracetui.tasks.world import World

Task = Chain | World
NAMES = (*CHAINS, *MAPS)


def load_task(name: str) -> Task:
    if name in CHAINS:
        return CHAINS[name]
    if name in MAPS:
        return built_in(name)
    if name.startswith("gym:"):
        return gym_world(name)
    if os.path.exists(os.path.expanduser(name)):
        return parse_map(read_text(name), name)
    raise Refusal(f"{quoted(name)} is not a map file, gym:ID or one of {', '.join(NAMES)}")
