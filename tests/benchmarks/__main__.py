"""make bench, or one part of it: make bench ARGS=sweeps"""

import os
import sys
from importlib import import_module

from tests.benchmarks import report

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as the command does, so that one core means one core
for part in sys.argv[1:] or ("sweeps", "wire"):
    import_module(f"tests.benchmarks.{part}").run()
print(f"\nMissed: {'; '.join(report.missed)}" if report.missed else "\nEvery target was met.")
