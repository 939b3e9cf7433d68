import pandas as pd
import pytest

from fairnb.datasets import split
from fairnb.datasets.dataset import Raw, assemble
from fairnb.messages import InputError

ITEMS = ["7", "100", "3", "9", "1", "20", "5", "8", "2", "6"]


def one_user(items=ITEMS, row_order_is_time=False, **columns):
    rows = pd.DataFrame({"user": "u", "item": items, **columns})
    listed = pd.DataFrame({"item": items, "title": items})
    return assemble(Raw("", "items", rows, listed, 0, row_order_is_time=row_order_is_time), "test")


def test_every_held_out_rating_is_later_than_its_users_training_ratings(movielens):
    parts = split(movielens)
    train, held_out = parts.train.groupby("user")["time"], parts.held_out.groupby("user")["time"]
    assert (train.max() <= held_out.min()).all()
    assert train.is_monotonic_increasing.all()
    assert (train.size() == movielens.interactions.groupby("user").size() * 4 // 5).all()
    assert len(pd.concat([parts.train, parts.held_out]).drop_duplicates()) == 100_000


def test_tied_times_are_ordered_by_the_value_of_the_item_id():
    parts = split(one_user(time=pd.Timestamp("2020")))
    assert parts.held_out["item"].tolist() == ["20", "100"]


def test_row_order_is_used_only_where_it_is_time():
    assert split(one_user(row_order_is_time=True), seed=3).train["item"].tolist() == ITEMS[:8]
    drawn = [split(one_user(), seed) for seed in (0, 0, 1)]
    assert drawn[0].train.equals(drawn[1].train)
    assert not drawn[0].train.equals(drawn[2].train)
    assert split(one_user(ITEMS[::-1])).train.equals(drawn[0].train)
    assert "at random (seed 1)" in drawn[2].method


def test_plays_become_each_users_own_quintiles():
    data = one_user(row_order_is_time=True, amount=[2.0**n for n in range(10)])
    assert data.interactions["rating"].tolist() == [1, 1, 2, 2, 3, 3, 4, 4, 5, 5]
    assert set(one_user(amount=7.0).interactions["rating"]) == {3}


def test_held_out_plays_do_not_shape_the_training_ratings():
    few, many = (
        split(one_user(row_order_is_time=True, amount=[*range(2, 10), last, last])).train
        for last in (1.0, 999.0)
    )
    assert few["rating"].equals(many["rating"])


def test_data_with_no_history_of_ten_items_is_refused():
    with pytest.raises(InputError, match=r"10 items \(the most is 9\)"):
        split(one_user(ITEMS[:9]))
