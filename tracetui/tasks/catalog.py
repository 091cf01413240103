"""Every task by name, and the kinds of file and object that users' own tasks come in."""

import os
import re
from pathlib import Path
from typing import Any

from tracetui.errors import Refusal, quoted
from tracetui.files import locate, read_text
from tracetui.tasks.car import Car
from tracetui.tasks.chain import CHAINS, load_chain
from tracetui.tasks.grids import INLINE, MAPS, built_in, inline_map, parse_map
from tracetui.tasks.process import Process
from tracetui.tasks.world import World
lazy from tracetui.tasks.episodes_file import parse_episodes
lazy from tracetui.tasks.gym import gym_world, world_of_env
lazy from tracetui.tasks.process_file import parse_process, process_of_rows

Task = Process | World | Car
EXAMPLES = {"student": "student.csv", "commute": "commute.csv", "example6.4": "example6.4.txt"}
MEANINGS = {
    "walk19": "the book's random walk: −1 on the left, +1 on the right",
    "walk5": "five states, small enough to work by hand",
    "walk1000": "jumps of up to 100 states; try groups of them as features",
    "drift": "ten states, mostly rightward; try overlapping features",
    "student": "a process with named states, loops, and rewards on the way",
    "commute": "a process whose values are the minutes still to go",
    "example6.4": "the book's eight episodes through A and B, with no model",
    "grid": "an open room, with +1 at the goal",
    "windy": "a wind pushes upward, and every step costs 1",
    "cliff": "the short way runs beside a fall that costs 100",
    "maze": "walls between the start and the goal",
    "room": "six cells, small enough to work by hand",
    "car": "mountain car: too weak to climb, it must learn to swing",
}
NAMES = tuple(MEANINGS)
EPISODES = "episodes:"


def load_task(name: str) -> Task:
    if name in CHAINS:
        return load_chain(name)
    if name in MAPS:
        return built_in(name)
    if name.startswith(INLINE):
        return inline_map(name)
    if name.startswith("gym:"):
        return gym_world(name)
    if name.startswith(EPISODES):
        path = locate(name.removeprefix(EPISODES))
        return parse_episodes(read_text(path), EPISODES + path)
    path = locate(name)
    if os.path.isfile(os.path.expanduser(path)) or name not in MEANINGS:
        return _file(path)
    if name in EXAMPLES:
        file = Path(__file__).with_name("examples") / EXAMPLES[name]
        parse = _table_or_map if file.suffix == ".csv" else parse_episodes
        return parse(read_text(str(file)), name)
    return Car()


def task_of_object(given: Any) -> Task:
    """From Python: a Gymnasium environment, or the rows of a process."""
    if isinstance(given, Task):
        return given
    return world_of_env(given) if hasattr(given, "unwrapped") else process_of_rows(given)


def _file(name: str) -> Task:
    if not os.path.exists(os.path.expanduser(name)):
        others = ", ".join(NAMES)
        raise Refusal(f"{quoted(name)} is not a file, episodes:FILE, gym:ID or one of {others}")
    return _table_or_map(read_text(name), name)


def _table_or_map(text: str, name: str) -> Task:
    try:
        return parse_process(text, name) or parse_map(text, name)
    except Refusal as refusal:
        if "unknown cell" in str(refusal) and re.search(r"\d", text):
            raise Refusal(
                f"{quoted(name)} is not a map, and lacks a process's header "
                "from,to,probability,reward; a file of episodes is given as episodes:FILE"
            ) from None
        raise
