"""Batch updating: where TD(λ) ends up when all the episodes so far are shown again and again."""

import numpy as np

from tracetui.arrays import Floats
from tracetui.learning.method import Effect, Method, Step
from tracetui.learning.traces import accumulating

STEPS_ADDED_AT_ONCE = 256


class BatchTD(Method):
    """Section 6.3, for any λ. This is LSTD(λ).

    A pass over the episodes would add α(b − Aw) to w, where A = Σ z(x − γx′)ᵀ and b = Σ z·r. So
    the passes end where Aw = b, whatever α is.
    """

    title = "batch TD(λ)"
    meaning = "after each episode, goes over all of them until nothing moves"
    takes = ("lam",)

    def __post_init__(self) -> None:
        super().__post_init__()
        features = self.w.shape[-1]
        self.first_w = self.w.reshape(-1, features)[0]
        self.a = np.zeros((features, features))
        self.b = np.zeros(features)
        self.one_hot = True

    def begin_episode(self) -> None:
        super().begin_episode()
        self.z = np.zeros(self.w.shape[-1])

    def learn(self, step: Step) -> None:
        self.waiting.append(step)
        if step.end or len(self.waiting) == STEPS_ADDED_AT_ONCE:
            self.add_up(self.waiting)
            self.waiting = []
        if step.end:
            solution = fixed_point(self.a, self.b[:, None], self.first_w[:, None], self.one_hot)
            self.w = np.broadcast_to(solution[:, 0], self.w.shape)

    def add_up(self, steps: list[Step]) -> None:
        x = np.array([step.x for step in steps])
        next_x = np.array([step.next_x for step in steps])
        traces = np.empty_like(x)
        for t in range(len(steps)):
            traces[t] = self.z = accumulating(self.z, x[t], self.gamma * self.lam, 0.0)
        self.a = self.a + traces.T @ (x - self.gamma * next_x)
        self.b = self.b + traces.T @ np.array([step.reward for step in steps])
        self.one_hot = self.one_hot and bool(np.count_nonzero(x) == len(x))

    def effect(self, step: Step) -> Effect:
        if step.end:
            return Effect(
                "the values are solved for the {episodes} so far", "solved for {episodes}"
            )
        return Effect("the step is kept, to solve for at the episode's end", "kept for the end")


def fixed_point(a: Floats, b: Floats, first: Floats, one_hot: bool) -> Floats:
    """The w nearest `first` with Aw = b."""
    if one_hot:  # then only features that were never met make A singular, and they stay
        never_met = np.eye(a.shape[-1]) * ~a.any(-1, keepdims=True)
        change = np.linalg.solve(a + never_met, b - a @ first)
    else:
        change = np.linalg.pinv(a, 1e-12) @ (b - a @ first)
    return np.asarray(first + change)
