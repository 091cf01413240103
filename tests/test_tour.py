"""The guided tour."""

import re
from string import Formatter

from tests.harness import use
from tracetui.app.captions import UNKNOWN
from tracetui.app.tour import Tour


async def test_the_whole_tour_fits_80_by_24():
    async with use("tour") as user:
        tour = user.workspace.tour
        for _ in tour.slides:
            caption = tour.caption(user.workspace.page)
            assert UNKNOWN not in caption and caption in " ".join(user.text.split())
            assert tour.slide.get("try", "Make a guess") in user.text
            await user.press("enter")
        assert "That was the tour" in user.text


async def test_the_tours_numbers_come_from_the_screen_and_it_can_be_left():
    async with use("--paused") as user:
        await user.press("?", "T", *"]]]]", "[")
        assert "1.00, 0.90 and 0.81" in " ".join(user.text.split())
        await user.press("l")
        assert "1.00, 0.80 and 0.64" in " ".join(user.text.split())
        await user.press("escape", "s")
        assert "Tour" not in user.text and user.frame.step == 4


def test_lessons_ask_a_few_questions_and_write_no_result_by_hand():
    tour = Tour()
    assert 9 <= len(tour.titles) <= 12 and sum("ask" in slide for slide in tour.slides) >= 3
    for slide in tour.slides:
        words = "".join(part[0] for part in Formatter().parse(slide["text"]))
        assert not re.search(r"(?<!λ = )\b\d+\.\d", words), slide["title"]
