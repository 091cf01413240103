"""Each known mistake, as a small departure from the real rules. Its docstring is the advice.

Each hook builds on `super()`, so that any two can be combined.
"""

from tracetui.checker.mistakes import in_error, in_traces, in_update
from tracetui.checker.mistakes.base import Mistake

MISTAKES: tuple[type[Mistake], ...] = (
    in_update.ClearedLate,
    in_update.NothingLearned,
    in_traces.TracesKept,
    in_traces.KeptAfterCut,
    in_error.CutAsTerminal,
    in_error.TerminalBootstrap,
    in_traces.LateDecay,
    in_traces.UndiscountedDecay,
    in_error.UndiscountedTarget,
    in_traces.NoDiscount,
    in_traces.DecayWithoutLambda,
    in_traces.NoDecay,
    in_traces.CurrentDecayedOnly,
    in_update.NoStepSize,
    in_update.WrongWay,
    in_error.LastRewardOnly,
    in_error.StaleValue,
    in_error.OwnValueError,
    in_error.RowDelta,
    in_error.Brackets,
    in_error.BareReward,
    in_update.StuckState,
    in_update.ValuesReset,
    in_update.FirstEpisodeOnly,
    in_update.FirstStepSkipped,
    in_update.CurrentOnly,
    in_traces.NextTagged,
    in_traces.NextTaggedAtTerminal,
    in_update.LateBump,
    in_traces.WipedEarly,
    in_traces.WipedAfterBump,
    in_update.RepeatedEntries,
    in_update.UncorrectedDutch,
    in_traces.StateTrace,
    in_error.MaxBootstrap,
    in_traces.NeverCut,
    in_traces.CutOnLastAction,
    in_error.ChosenTwice,
)
"""Where two give the same values, the earlier is named. In a pair, it is applied last."""
