"""Prints each figure beside its target."""

import time

missed = []


def section(title):
    print(f"\n{title}", flush=True)


def figure(name, value, unit, at_least=None, at_most=None, note=""):
    target = f">= {at_least:,g}" if at_least else "" if at_most is None else f"<= {at_most:,g}"
    met = (at_least is None or value >= at_least) and (at_most is None or value <= at_most)
    if not met:
        missed.append(name)
    shown = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    verdict = "" if not target else "ok" if met else "MISSED"
    print(f"  {name:<58}{shown:>8} {unit:<8}{target:<10}{verdict:<7}{note}".rstrip(), flush=True)


def seconds(work, repeats=3):
    """The least of several timings, since noise only ever adds."""
    best = float("inf")
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        best = min(best, time.perf_counter() - began)
    return best
