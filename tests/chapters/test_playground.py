"""The playground's own functions, run from its notebook."""

import pytest

from tests.chapters.script import run_chapter
from tests.models.scripted import completion, server  # noqa: F401

pytestmark = pytest.mark.model
NEW = ["Alien (1979)", "Jaws (1975)", "Big (1988)", "Upside Down (2012)"]


@pytest.fixture(scope="module")
def page():
    return run_chapter("playground")


def test_as_it_starts_the_wishes_move_a_list_further_than_the_placebo(page):
    assert page["asked"]["prompt"].nunique() == 6
    _, wishes, placebo = page["scores"]["obs"]
    assert wishes > placebo


def test_a_written_reply_that_recommends_too_little_is_not_compared(page, monkeypatch):
    monkeypatch.setitem(
        page, "params", page["params"].model_copy(update={"mode": "generate", "k": 4})
    )
    user = page["asked"]["user"].iloc[0]
    echo = page["asked"]["prompt"].iloc[0].split()[:2]
    assert "repeats the profile" in page["fault"]([*echo, *NEW[:2]], user)
    assert "too few titles" in page["fault"](NEW[:1], user)
    assert "too few titles" in page["fault"]([], user)
    assert page["fault"]([echo[0], *NEW[1:]], user) == ""


def test_the_lists_follow_a_pick_that_arrives_after_the_click(page, monkeypatch):
    asked, (first, second) = [], page["study"].sample["user"].iloc[1:3]
    monkeypatch.setitem(page, "compare", lambda *given: asked.append(given[-1]))
    page["menu"].value = first
    assert asked == []
    page["button"].click()
    page["menu"].value = second
    assert asked == [first, second]


def test_max_new_tokens_reaches_the_model(server):  # noqa: F811
    server.script = lambda *_: completion("1. Nurse\n2. Cook")
    run_chapter("playground", endpoint=server.url, model="served", k=2, max_new_tokens=17)
    assert {body["max_tokens"] for body in server.seen} == {17}
