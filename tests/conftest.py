"""Fixtures that every part's tests share."""

import gc
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from fairnb.paths import cache_dir
from fairnb.publish.startup import speed_up_imports

speed_up_imports()
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# Two processes that each use every core slow one another many times over.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ["OMP_NUM_THREADS"] = "1"
# So do threads that spin while they wait. This must be set before any test imports torch.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

ROOT = Path(__file__).parents[1]
COSTLY = ("shared_weights", "forked_kernels")  # each process would pay for them once
# These run beside the build. The first computes, while the build loads its libraries on one core.
# The others mostly wait for other processes, while the build's chapters keep both cores busy.
EARLY = [f"test_{name}" for name in ("runs", "sweep_cluster", "jobs", "site", "endpoint")]


def pytest_configure(config):
    """Start from an empty cache of answers. Only the data sets, which have checksums, are kept."""
    if "PYTEST_XDIST_WORKER" not in os.environ:
        cache = Path(tempfile.mkdtemp(prefix="fairnb-tests-"))
        (cache / "datasets").symlink_to(cache_dir("datasets"), target_is_directory=True)
        os.environ["FAIRNB_CACHE"] = str(cache)
        os.environ["PYTHONPATH"] = os.pathsep.join(map(str, [ROOT, ROOT / "tests/children"]))
        config.add_cleanup(lambda: shutil.rmtree(cache, ignore_errors=True))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One process builds the book while the other runs the rest. Then they share its pages.

    A file's tests stay in one process, for their fixtures' sake, and so do all the files that share
    a `COSTLY` one. Only the pages are dealt one by one, last of all, so that both end together.
    """
    after_the_build = {item.path for item in items if "build" in item.fixturenames}
    shared = {item.path: name for item in items for name in COSTLY if name in item.fixturenames}

    def stage(item):
        if item.path not in after_the_build:
            return 1
        return {"test_build.py": 0, "test_browser.py": 3}.get(item.path.name, 2)

    place = {name: at for at, name in enumerate(EARLY)}
    items.sort(key=lambda item: (stage(item), place.get(item.path.stem, len(EARLY))))
    for item in items:
        if stage(item) < 3 and not item.get_closest_marker("xdist_group"):
            group = shared.get(item.path, f"{item.path.parent.name}-{item.path.stem}")
            item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="module", autouse=True)
def spare_the_collector():
    """Or every full collection searches all that the tests have imported so far."""
    gc.collect()
    gc.freeze()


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


@pytest.fixture(scope="module")
def shared_weights():
    """The modules that ask for this load a real model's weights once between them."""
    from tests.models.weights import share_the_small_model

    with pytest.MonkeyPatch.context() as patch:
        share_the_small_model(patch.setattr)
        yield


@pytest.fixture
def forked_kernels(monkeypatch):
    """For kernels that would spend most of their time on imports. test_jobs.py starts real ones."""
    from tests.book.forking import CAN_FORK, Forked

    monkeypatch.setenv("PYTHONHASHSEED", "random")  # so that they hash unlike this process
    if CAN_FORK:
        monkeypatch.setattr("jupyter_client.provisioning.local_provisioner.launch_kernel", Forked)


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    """A cache of this test's own."""
    monkeypatch.setenv("FAIRNB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"
