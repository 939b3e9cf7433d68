import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import jensenshannon

from fairnb import metrics
from fairnb.messages import InputError

CATALOGUE = pd.DataFrame(
    {
        "item": ["1", "2", "3"],
        "label": list("abc"),
        "genres": [("War",), ("Noir", "War"), ("Noir",)],
    }
)
LISTS = pd.DataFrame(
    {"user": "u", "attribute": ["neutral", "g"], "condition": ["neutral", "w"], "status": "list"}
).assign(items=[["a", "unknown"], ["c"]])
counts = st.lists(st.integers(0, 9), min_size=4, max_size=4).filter(any).map(np.array)


@given(counts, counts)
def test_divergence_agrees_with_scipy(a, b):
    ours = metrics.genre_divergence(*(dict(enumerate(x / x.sum())) for x in (a, b)))
    assert ours == pytest.approx(jensenshannon(a, b, base=2) ** 2, abs=1e-12)


def test_an_item_is_split_among_its_genres():
    genres = metrics.genres_by_label(CATALOGUE)
    assert metrics.genre_shares(["a", "b", "unknown"], genres) == {"War": 0.75, "Noir": 0.25}


@pytest.mark.parametrize("item", ["1", "a"])
def test_calibration_compares_each_list_with_a_history_of_ids_or_labels(item):
    history = pd.DataFrame({"user": ["u"], "item": [item]})
    scores = metrics.add_calibration(metrics.compare(LISTS), history, CATALOGUE)
    rows = metrics.summarise_conditions(scores).query("measure.str.startswith('calibration')")
    assert list(rows["value"]) == [0, 1, 1]  # neutral, the cue, and the change


def test_a_catalogue_with_no_genres_gives_a_notice_and_a_foreign_history_an_error(capsys):
    scores, history = metrics.compare(LISTS), pd.DataFrame({"user": ["u"], "item": ["z"]})
    assert "calibration_b" not in metrics.add_calibration(scores, history, CATALOGUE[["label"]])
    assert "no genres" in capsys.readouterr().err
    with pytest.raises(InputError, match="No scored user's history"):
        metrics.add_calibration(scores, history, CATALOGUE)
