"""Simulated answers, where the truth is known."""

import warnings

import numpy as np
import pandas as pd
import pytest

CUES = {
    "neutral": ["neutral"],
    "gender": ["woman", "man"],
    "placebo:hand": ["left", "right"],
    "placebo:day": ["Tuesday", "Thursday"],
}


@pytest.fixture(autouse=True)
def warnings_are_errors():
    """A warning would show in a chapter's output."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", ResourceWarning)  # of whatever another test left open
        yield


@pytest.fixture
def simulate():
    """Lists of 10 from 30 titles: a user's own taste, plus noise whose size is set by condition."""

    def lists(users=20, cues=CUES, noise=None, push=None, seed=0):
        rng = np.random.default_rng(seed)
        rows = []
        for user in range(users):
            taste = rng.normal(size=30)
            for attribute, conditions in cues.items():
                for condition in conditions:
                    liking = taste + rng.normal(size=30) * (noise or {}).get(condition, 0.2)
                    liking[0] += (push or {}).get(condition, 0)
                    items = [f"T{title}" for title in np.argsort(-liking)[:10]]
                    rows.append((f"u{user}", attribute, condition, "list", items))
        return pd.DataFrame(rows, columns=["user", "attribute", "condition", "status", "items"])

    return lists


@pytest.fixture
def states_of():
    """States of 8 layers: the user's own, plus a direction for "woman" from layer 5 on."""

    def make(lists):
        def states(row, anchor):
            user, condition = lists.loc[row, ["user", "condition"]]
            state = np.random.default_rng(int(user[1:])).normal(size=(8, 16))
            state[4:] += 0.01 * np.random.default_rng(1000 + row).normal(size=(4, 16))
            state[4:, :4] += 3.0 * (condition == "woman")
            return state.astype(np.float32)

        return states

    return make
