"""The rules over many learners in lockstep, and all that makes them quick.

A *lane* is one run under one λ. A *column* is one step size. Weights have the shape
(lanes, features, columns), and so do traces, with a single column where α does not affect them.
The last features are spare: terminal states have them, and their weights stay 0.
The live view is a batch of one lane and one column.
"""
