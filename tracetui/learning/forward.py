"""The forward view: each visited state moves toward a return that follows it."""

from typing import ClassVar

from tracetui.arrays import Floats, Number
from tracetui.learning.method import Effect, Method, Step
from tracetui.learning.returns import lambda_returns


class ForwardMethod(Method):
    takes: ClassVar[tuple[str, ...]] = ("alpha", "lam")
    moved = 0
    """How many states the latest step has moved."""

    def move_toward(self, x: Floats, target: Number) -> None:
        self.w = self.w + self.alpha * (target - self.value(x)) * x
        self.last_return = target

    def effect(self, step: Step) -> Effect:
        if self.last_return is None:
            return Effect("waiting for the return", "waiting")
        if self.moved > 1:
            return Effect(
                "the states of the last {updated} move toward their returns", "{updated} updated"
            )
        return Effect("V({state}) moves toward its return {target}", "G({state}) = {target}")


class NStepTD(ForwardMethod):
    """n-step TD, section 7.1."""

    title = "n-step TD"
    meaning = "looks n steps ahead"
    takes = ("alpha", "n")

    def learn(self, step: Step) -> None:
        self.waiting.append(step)
        if len(self.waiting) < self.n and not step.end:
            return
        returns = [self.value(step.next_x)]
        for earlier in reversed(self.waiting):
            returns.append(earlier.reward + self.gamma * returns[-1])

        # The oldest has its n steps. When the episode ends, the rest have all that they will get.
        self.moved = len(self.waiting) if step.end else 1
        for earlier in self.waiting[: self.moved]:
            self.move_toward(earlier.x, returns.pop())
        del self.waiting[: self.moved]


class LambdaReturn(ForwardMethod):
    """The off-line λ-return algorithm, section 12.1."""

    title = "λ-return"
    meaning = "waits for the episode's end, and aims at a blend of returns"
    longest_episode = 11_000

    def learn(self, step: Step) -> None:
        self.waiting.append(step)
        if not step.end:
            return
        # Each return uses the weights as they stand at its turn. It is linear in them, so it is
        # kept in two parts: its blend of rewards, and its blend of the features ahead.
        episode, self.waiting = self.waiting, []
        self.moved = len(episode)
        lams = [self.lam] * len(episode)
        zeros = [0.0] * len(episode)
        rewards = lambda_returns([s.reward for s in episode], self.gamma, lams, zeros)
        ahead = lambda_returns(zeros, self.gamma, lams, [s.next_x for s in episode], step.next_x)
        for t, earlier in enumerate(episode):
            self.move_toward(earlier.x, rewards[t] + self.value(ahead[t]))


class OnlineLambdaReturn(ForwardMethod):
    """The online λ-return algorithm, section 12.4.

    It follows the definition, at a cost of O(T²), since dutch traces are held against it.
    """

    title = "online λ-return"
    meaning = "redoes the episode's updates at every step"
    redoes = True
    longest_episode = 700

    def begin_episode(self) -> None:
        super().begin_episode()
        self.first_w = self.w
        self.visited: list[Floats] = []
        self.returns: list[Number] = []
        self.old_value: Number = 0.0

    def learn(self, step: Step) -> None:
        next_value = self.value(step.next_x)
        target = step.reward + self.gamma * next_value

        # Section 12.3: a λ-return that is cut one step later gains this, faded by its age.
        gain = target - self.old_value
        for t in reversed(range(len(self.returns))):
            gain = self.gamma * self.lam * gain
            self.returns[t] = self.returns[t] + gain
        self.visited.append(step.x)
        self.returns.append(target)
        self.old_value = next_value

        self.w = self.first_w
        for x, truncated_return in zip(self.visited, self.returns, strict=True):
            self.move_toward(x, truncated_return)

    def effect(self, step: Step) -> Effect:
        return Effect("the episode's {steps} so far: learned afresh", "all redone")
