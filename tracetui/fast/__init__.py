"""Quicker ways to the numbers of `learning`, for sweeps alone. Tests hold them equal to it.

Prediction shares its walks, so numpy takes many learners through them in lockstep. A *learner* is
here one run under one λ, at all the step sizes. Weights have the shape (learners, features, step
sizes). The last feature is spare: terminal states have it, and its weight stays 0.

In control every learner takes its own path, so that is one scalar loop, which Numba compiles.
"""
