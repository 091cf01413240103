"""The backward view: each step's error flows back along the traces."""

from tracetui.arrays import Number
from tracetui.learning.method import Effect, Method, Step
from tracetui.learning.traces import dutch


class TD(Method):
    """TD(λ), section 12.2. The weights are w, the traces z, and a state's features x."""

    title = "TD(λ)"
    meaning = "learns at every step, along its traces"

    def learn(self, step: Step) -> None:
        self.delta = step.reward + self.gamma * self.value(step.next_x) - self.value(step.x)
        self.z = self.trace(self.z, step.x, self.gamma * self.lam, self.alpha)
        self.w = self.w + self.alpha * self.delta * self.z

    def effect(self, step: Step) -> Effect:
        if self.delta == 0:
            return Effect("no surprise, so nothing moves", "nothing moves")
        return Effect("every {entry} moves by {alpha}·{delta}·z", "Δ = {alpha}·δ·z")


class TrueOnlineTD(TD):
    """True online TD(λ), section 12.5. It is what TD(λ) becomes with dutch traces."""

    def begin_episode(self) -> None:
        super().begin_episode()
        self.old_value: Number = 0.0

    def learn(self, step: Step) -> None:
        value = self.value(step.x)
        next_value = self.value(step.next_x)
        self.delta = step.reward + self.gamma * next_value - value
        drift = value - self.old_value  # how far the last update moved this state's value
        self.z = dutch(self.z, step.x, self.gamma * self.lam, self.alpha)
        self.w = self.w + self.alpha * (self.delta + drift) * self.z
        self.w = self.w - self.alpha * drift * step.x
        self.old_value = next_value

    def effect(self, step: Step) -> Effect:
        return Effect(
            "every {entry} moves by {alpha}·{delta}·z, plus the dutch correction", "Δ ≈ {alpha}·δ·z"
        )


class OfflineTD(Method):
    """TD(λ) with its updates saved up, as in Sutton 1988."""

    title = "off-line TD(λ)"
    meaning = "saves its updates for the episode's end"
    off_line = True

    def begin_episode(self) -> None:
        super().begin_episode()
        self.next_w = self.w

    def learn(self, step: Step) -> None:
        delta = step.reward + self.gamma * self.value(step.next_x) - self.value(step.x)
        self.z = self.trace(self.z, step.x, self.gamma * self.lam, self.alpha)
        self.next_w = self.next_w + self.alpha * delta * self.z
        if step.end:
            self.w = self.next_w

    def effect(self, step: Step) -> Effect:
        if step.end:
            return Effect("the episode's summed updates are applied", "all applied")
        return Effect("{alpha}·{delta}·z is saved for the episode's end", "saved up")
