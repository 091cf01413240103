"""Sweeps on a real Dask cluster, whose scheduler unpickles each piece and pickles it again."""

import subprocess
import sys
from pathlib import Path

SCRIPT = """
import numpy as np
from distributed import Client, LocalCluster

import tracetui

MOST = 1.5

def capped(z, x, decay, alpha):
    return np.minimum(decay * z + x, MOST)

if __name__ == "__main__":
    local = dict(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with LocalCluster(**local) as cluster, Client(cluster) as client:
        for trace in ("replacing", capped, lambda z, x, decay, _: decay * z + x, "mine.py:halved"):
            options = dict(trace=[trace, "accumulating"], runs=20, task="walk5")
            shared = tracetui.sweep(executor=client.get_executor(), **options)
            print((shared.score == tracetui.sweep(jobs=1, **options).score).all())
"""


def test_a_cluster_gives_the_same_scores_with_and_without_a_trace_of_one_s_own():
    Path("mine.py").write_text("def halved(z, x, decay, alpha): return decay * z + x / 2")
    Path("script.py").write_text(SCRIPT)
    done = subprocess.run(
        [sys.executable, "script.py"], capture_output=True, text=True, timeout=300
    )
    assert done.stdout.split() == ["True"] * 4, done.stderr
