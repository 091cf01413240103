"""The update rules, each written once, over a batch.

A *lane* is one run under one λ. A *column* is one step size. Weights have the shape
(lanes, features, columns), and so do traces, with a single column where α does not affect them.
The live view is a batch of one lane and one column.
"""
