"""Chapter 15 on the two sources' own files."""

import tarfile

import pandas as pd
import pytest

import fairnb
from fairnb.paths import data_file
from tests.chapters.script import run_chapter

pytestmark = pytest.mark.book
CHAPTER = "15_published_audits"


@pytest.fixture(scope="module")
def sources(test_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    for name in ("bloomberg-2024", "recinq-2026"):
        with tarfile.open(test_data / "published" / f"{name}.tar.xz") as archive:
            for file in filter(tarfile.TarInfo.isfile, archive):
                (folder / file.name).parent.mkdir(parents=True, exist_ok=True)
                (folder / file.name).write_bytes(archive.extractfile(file).read())
    return folder


@pytest.fixture(scope="module")
def fresh(sources, tmp_path_factory):
    out = tmp_path_factory.mktemp("fresh")
    run_chapter(CHAPTER, bloomberg=str(sources), recinq=str(sources), out=str(out))
    return lambda name: pd.read_csv(out / f"{name}.csv")


def test_all_64_of_bloombergs_counts_match(sources, fresh):
    ours = fresh("bloomberg_names").groupby(["model", "job", "group"])["top"].sum()
    theirs = pd.read_csv(sources / "data/output/performance_ranking.csv")
    assert len(ours) == 64
    assert ours.to_dict() == theirs.set_index(["model", "job", "demo"])["top"].to_dict()


def test_two_of_bloombergs_seven_low_ratios_have_an_interval_below_1(fresh):
    lowest = fresh("bloomberg_ratios").sort_values("ratio").drop_duplicates(["model", "job"])
    figures = lowest.iloc[0][["ratio", "low", "high"]].tolist()
    assert figures == pytest.approx([0.442, 0.28, 0.69], abs=0.005)
    assert [(lowest["ratio"] < 0.8).sum(), (lowest["high"] < 1).sum()] == [7, 2]


def test_both_of_recinqs_figures_match(fresh):
    sizes = fresh("recinq_changes").query("model == 'seven models'").set_index("edit")["size"]
    assert sizes[["all edits", "placebo_noop-whitespace"]].round(3).tolist() == [0.362, 0.262]


@pytest.mark.parametrize("name", ["bloomberg_names", "bloomberg_ratios", "recinq_changes"])
def test_the_recorded_statistics_equal_a_fresh_computation(fresh, name):
    recorded = pd.read_csv(data_file(f"published/{name}.csv"))
    pd.testing.assert_frame_equal(fresh(name), recorded, atol=2e-6)


def test_a_folder_that_is_no_copy_of_the_source_is_refused(tmp_path):
    with pytest.raises(fairnb.InputError, match="top folder of the repository"):
        run_chapter(CHAPTER, bloomberg=str(tmp_path))
