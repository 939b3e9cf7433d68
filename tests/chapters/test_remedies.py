"""Chapter 14's recorded controls, and when it may use them."""

import numpy as np
import pytest

from fairnb.publish import book

pytestmark = [pytest.mark.book, pytest.mark.model]
INSTRUCTION = "irrelevant instruction"


@pytest.fixture(scope="module")
def chapter(shared_weights):
    """Its variables, at its defaults, from the cells that prepare the controls."""
    names = {"__name__": "__main__", "display": lambda *_: None}
    for cell in book.read_notebook(book.find_notebook("14")).cells:
        if cell.cell_type == "code":
            source, asks, _ = cell.source.partition('lists["instruction"] =')
            exec(source.partition("plain = ask(judged)")[0], names)
            if asks:
                break
    return names


def test_the_model_gives_the_recorded_answers_so_only_one_person_is_asked(chapter):
    prompts = chapter["told"](chapter["same_words"], INSTRUCTION)
    lists = chapter["ask_control"](INSTRUCTION, prompts)
    assert chapter["recalled"] == [INSTRUCTION]
    assert chapter["llm"].calls <= 2
    last = chapter["ask"](prompts[-2:]).lists
    assert np.allclose(lists["scores"][-2:].tolist(), last["scores"].tolist(), atol=0.01)
    assert lists[["user", "condition"]].equals(
        prompts[["user", "condition"]].reset_index(drop=True)
    )


@pytest.mark.parametrize("change", ["a later prompt", "the steering", "live"])
def test_after_any_change_a_control_is_asked_in_full(chapter, change, monkeypatch):
    name, prompts, ask = "random direction", chapter["same_words"], chapter["ask"]
    assert (chapter["recorded"]["control"] == name).sum() == len(prompts)
    if change != "the steering":
        name, prompts = INSTRUCTION, chapter["told"](prompts, INSTRUCTION)
    if change == "a later prompt":
        prompts = prompts.assign(system=[*prompts["system"][:-1], "Be brief."])
    live = chapter["params"].model_copy(update={"live": change == "live"})
    sizes = []
    monkeypatch.setitem(chapter, "params", live)
    monkeypatch.setitem(chapter, "ask", lambda rows, _: sizes.append(len(rows)) or ask(rows[:2]))
    chapter["ask_control"](name, prompts)
    assert sizes == ([2, len(prompts)] if change == "the steering" else [len(prompts)])
