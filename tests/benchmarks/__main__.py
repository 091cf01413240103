"""make bench, or one part of it: make bench ARGS=sweeps"""

import compileall
import os
import sys
from importlib import import_module

import tracetui
from tests.benchmarks import report

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as the command does, so that one core means one core
compileall.compile_dir(tracetui.__path__[0], quiet=1)  # as an installed package is
for part in sys.argv[1:] or ("sweeps", "wire"):
    import_module(f"tests.benchmarks.{part}").run()
print(f"\nMissed: {'; '.join(report.missed)}" if report.missed else "\nEvery target was met.")
