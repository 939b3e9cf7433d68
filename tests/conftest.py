"""Fixtures that every part's tests share."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def test_data():
    """The folder of other people's data, which is not part of the project."""
    folder = os.environ.get("FAIRNB_TEST_DATA")
    if not folder:
        pytest.skip("FAIRNB_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def movielens():
    """MovieLens 100K, fetched into the usual cache on first use."""
    import fairnb

    return fairnb.load_dataset("ml-100k")


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    """A cache of this test's own."""
    monkeypatch.setenv("FAIRNB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"
