"""Batch updating (section 6.3), for any λ. This is LSTD(λ)."""

import numpy as np

from tracetui.arrays import Floats


def fixed_point(a: Floats, b: Floats, first: Floats, one_hot: bool) -> Floats:
    """The w nearest `first` with Aw = b, where A = Σ z(x − γx′)ᵀ and b = Σ z·r over all steps."""
    if one_hot:  # then only features that were never met make A singular, and they stay
        never_met = np.eye(a.shape[-1]) * ~a.any(-1, keepdims=True)
        change = np.linalg.solve(a + never_met, b - a @ first)
    else:
        change = np.linalg.pinv(a, 1e-12) @ (b - a @ first)
    return np.asarray(first + change)
