"""Fixtures that every part's tests share."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# Two processes that each use every core slow one another many times over.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ["OMP_NUM_THREADS"] = "1"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep the tests that share a costly fixture in one process: the built book's, and a file's."""
    for item in items:
        group = "book" if "build" in item.fixturenames else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))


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
