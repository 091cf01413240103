"""Input past these limits is refused before anything is allocated."""

STATES = 2_000
CELLS = 100_000
RUNS = 1_000_000
EPISODES = 1_000_000
STEP_CAP = 1_000_000
STEPS = 1_000_000_000
JOBS = 256
ALPHA = 2.0
CURVE_POINTS = 20_000_000
"""Cells times episodes: the size of a sweep's learning curves."""
UPDATES = 10**12
"""Cells times runs times expected steps, weighted by a step's cost: several hours of one core."""
FILE_BYTES = 20_000_000
MAP_CELLS = 10_000
MOVES = 200_000
"""Rows of a process."""
RECORDED_STEPS = 2_000_000
EPISODE_STEPS = 2_000_000
"""Expected, from any state of a process."""
REWARD = 1e12
NAME_LENGTH = 80
TILINGS = 32
BATCH_FEATURES = 500
ACTIONS = 1_000
