"""Shares a sweep's pieces among local workers."""

from collections.abc import Callable, Generator
from contextlib import suppress
from functools import partial
from itertools import islice
from multiprocessing.connection import Connection, wait
from typing import Any

from tracetui.settings.own_trace import OwnTrace
from tracetui.sweeps.measuring import run_piece
from tracetui.sweeps.partition import Partition
from tracetui.sweeps.tally import Tally
from tracetui.workers import Worker, can_fork

PIECES_AHEAD = 4
"""For each worker: finished pieces are held until those before them are in."""


def start_workers(partition: Partition, jobs: int) -> list[Worker]:
    """As many as the system allows, which on a shared machine may be none."""
    workers: list[Worker] = []
    fork = can_fork()
    traces = {settings.trace for settings in partition.sweep.series}
    if not fork and any(isinstance(own, OwnTrace) and not own.travels_whole for own in traces):
        return workers
    with suppress(OSError):
        for _ in range(jobs):
            workers.append(Worker(partial(_take_pieces, partition), fork))
    return workers


def share_out(
    count: int, workers: list[Worker], report: Callable[[float], None]
) -> Generator[Tally]:
    """The tallies of all the pieces, in order. `report` is told how many are done."""
    idle = list(workers)
    busy: dict[Any, int] = {}
    shares: dict[int, float] = {}
    finished: dict[int, Tally] = {}
    for wanted in range(count):
        while wanted not in finished:
            while idle and len(shares) < min(count - wanted, PIECES_AHEAD * len(workers)):
                worker = idle.pop()
                busy[worker] = number = wanted + len(shares)
                shares[number] = 0.0
                worker.send(number)
            ready: list[Any] = wait(list(busy))
            for worker in ready:
                number, news = busy[worker], worker.receive()
                if isinstance(news, Tally):
                    finished[number], news = news, 1.0
                    del busy[worker]
                    idle.append(worker)
                shares[number] = news
            report(wanted + sum(shares.values()))
        del shares[wanted]
        yield finished.pop(wanted)


def _take_pieces(partition: Partition, connection: Connection) -> None:
    """Is sent a piece's number, and answers with its share done now and then, and its tally."""
    pieces, passed = iter(partition), 0
    while True:
        number = connection.recv()
        piece = next(islice(pieces, number - passed, None))
        passed = number + 1
        connection.send(run_piece(piece, connection.send))
