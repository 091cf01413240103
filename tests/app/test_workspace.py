"""Small promises of the app: the clock, keys that combine, clicks, themes and background sweeps."""

import asyncio
import gc
import threading
from pathlib import Path

from textual import events

from tests.harness import use
from tracetui.app import sweeps
from tracetui.app.dialogs.export import ExportDialog
from tracetui.app.pages.page import FileKind
from tracetui.errors import Refusal


async def test_at_a_steady_reading_pace_the_reward_stays_for_a_second():
    async with use("--speed 8 --steer RRRRRRRRRR") as user:
        await user.wait(2.2)
        assert user.frame.step == 10
        await user.wait(0.1)
        assert user.frame.step == 11


async def test_at_most_a_second_of_a_stall_is_made_up():
    async with use("--speed 30") as user:
        user.clock.now += 60
        await user.settle()
        assert user.frame.step == 31


async def test_the_clock_stands_still_under_a_dialog_and_x_or_a_step_pauses():
    async with use("--speed 30") as user:
        await user.press("?")
        await user.wait(1)
        await user.press("escape")
        assert user.frame.step == 0 and "playing" in user.text
        await user.press("x", "escape")
        assert "paused" in user.text
        await user.press("space", "s")
        assert "paused" in user.text


async def test_steering_drops_later_moves_and_a_new_seed_drops_them_all():
    async with use("--paused --steer RRRR --step 1") as user:
        await user.press(",")
        assert user.frame.settings.steer == ((0, "R"), (1, "L"))
        await user.press("n")
        assert user.frame.settings.steer is None


async def test_l_changes_n_and_m_passes_methods_that_do_not_fit():
    async with use("--paused --method n-step") as user:
        await user.press("L")
        assert user.frame.settings.n == 8
        await user.press("m")
        assert user.frame.settings.method == "batch"
        await user.press("a")
        assert "has no meaning" in user.text
        await user.press("m")
        assert user.frame.settings.method == "td"


async def test_the_cars_alpha_goes_past_1():
    async with use("--paused --task car --alpha 1") as user:
        await user.press("A")
        assert user.frame.settings.alpha == 1.1


async def test_learners_with_first_values_by_name_have_a_command():
    options = "--task student --learner lambda=0 --learner initial=lecture=2,phone=1,lambda=1"
    async with use(f"--paused {options}") as user:
        assert "initial=lecture=2,phone=1" in user.workspace.page.command()


async def test_the_theme_can_be_changed():
    async with use("--paused") as user:
        user.app.perform(("theme", "light"))
        assert (user.app.picture.palette.name, user.app.current_theme.dark) == ("light", False)


async def test_shift_alone_is_no_key_and_a_message_goes_with_the_next_key():
    async with use("--paused") as user:
        await user.app.on_event(events.Key("shift+left_shift", None))
        await user.press()
        assert "does nothing" not in user.text
        await user.press("~")
        assert "does nothing" in user.text
        await user.press("s")
        assert "does nothing" not in user.text


async def test_a_click_on_a_picture_that_is_out_of_date_is_dropped(monkeypatch):
    async with use("--paused --tab compare") as user:
        x = user.text.splitlines()[-1].index("four λ")
        monkeypatch.setattr(user.app, "_paint", lambda: 1)  # as on a link that is full
        await user.press("1")
        user.app.click(x, 23)
        assert user.workspace.tab == "walk"


async def test_jobs_reach_the_worker_and_a_worker_that_cannot_start_is_a_message(monkeypatch):
    def refuse(sweep, jobs):
        raise OSError(f"no room for {jobs}")

    monkeypatch.setattr(sweeps, "BackgroundSweep", refuse)
    async with use("--tab sweep --jobs 3", sweeps=sweeps.Sweeps) as user:
        await user.until(lambda: "cannot run" in user.text)
        assert "no room for 3" in user.text


async def test_leaving_the_walk_cancels_its_sweeps(monkeypatch):
    started = []

    async def never_finish(self, job):
        started.append(job)
        await asyncio.Event().wait()

    monkeypatch.setattr(sweeps.Sweeps, "_run", never_finish)
    async with use("--paused", (120, 40), sweeps=sweeps.Sweeps) as user:
        await user.press("3")
        stopped = [job.stopped for job in started]
        for job in started:
            job.task.cancel()
    assert stopped and set(stopped) == {"cancelled"}


async def test_only_so_many_sweeps_are_remembered(monkeypatch):
    monkeypatch.setattr(sweeps, "POINTS_REMEMBERED", 0)
    async with use("--preset classic") as user:
        first = user.workspace.page.job
        await user.press("p", "P")
        assert user.workspace.page.job is not first


async def test_leave_to_replace_a_file_ends_when_its_name_is_edited():
    Path("out.csv").write_text("old")
    async with use("--paused --step 3") as user:
        await user.save("out.csv")
        await user.press("end", "a", "backspace")
        await user.save("out.csv")
        assert "exists" in user.text and Path("out.csv").read_text() == "old"


async def test_escape_cancels_a_long_save_and_leaves_no_file(monkeypatch):
    go_on, outcome = threading.Event(), []
    write = ExportDialog._write

    def slow():
        yield "first"
        go_on.wait(60)
        yield "second"

    def watched(self, name, kind):
        try:
            outcome.append(write(self, name, FileKind("", slow)))
        except Refusal as refusal:
            outcome.append(str(refusal))

    monkeypatch.setattr(ExportDialog, "_write", watched)
    async with use("--paused") as user:
        await user.press("x", "enter", "escape")
        await user.settle()
        go_on.set()
        await user.until(lambda: outcome)
    assert outcome == ["cancelled"] and not list(Path().iterdir())


async def test_garbage_is_collected_again_from_the_first_frame():
    gc.disable()
    try:
        async with use("--paused") as user:
            await user.press("s")
            assert gc.isenabled()
    finally:
        gc.unfreeze()
        gc.enable()
