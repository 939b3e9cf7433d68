"""Each maker's format, on real copies, against counts that were made without this package."""

import gzip
import json
import shutil
import tarfile

import pandas as pd
import pytest

from fairnb.datasets import load_dataset
from fairnb.datasets.readers import lastfm
from fairnb.datasets.sources import SOURCES
from fairnb.messages import InputError


@pytest.fixture
def copies(test_data):
    return test_data / "interactions"


@pytest.mark.parametrize(
    ("folder", "name", "counts", "women", "label"),
    [
        # rows read, rows kept, users, items used, items listed, users with 20 items
        (
            "ml-100k",
            "ml-100k",
            (100_000, 100_000, 943, 1682, 1682, 943),
            273,
            "Les Misérables (1995)",
        ),
        (
            "ml-1m",
            "ml-1m-2000",
            (339_542, 339_542, 2000, 3580, 3883, 2000),
            536,
            "The Associate (1982)",
        ),
        (
            "ml-latest-small",
            "ml-latest-small",
            (100_836, 100_836, 610, 9724, 9742, 610),
            0,
            "Babylon 5",
        ),
        (
            "goodbooks-10k",
            "goodbooks-10k-head",
            (49_885, 49_885, 990, 4278, 10_000, 719),
            0,
            "The Hunger Games by Suzanne Collins",
        ),
        ("steam-200k", "steam-200k", (200_000, 70_477, 11_350, 3600, 5155, 800), 0, "Fallout 4"),
        (
            "hetrec2011-lastfm-2k",
            "hetrec-lastfm",
            (92_834, 92_834, 1892, 17_632, 17_632, 1860),
            0,
            '"Weird Al" Yankovic',
        ),
    ],
)
def test_a_real_copy_gives_the_known_counts(copies, folder, name, counts, women, label):
    data = load_dataset(copies / folder)
    rows = data.interactions
    sizes = (data.rows_read, len(rows), len(data.users), rows["item"].nunique(), len(data.items))
    assert (*sizes, (rows["user"].value_counts() >= 20).sum()) == counts
    assert (data.users["gender"] == "female").sum() == women
    assert label in set(data.items["label"])
    assert rows["rating"].between(0.5, 5).all()
    assert data.row_order_is_time == (folder == "goodbooks-10k")
    source = SOURCES[name]
    assert (data.domain, data.checksum[:16]) == (source.domain, source.checksum)
    assert (data.rows_read, data.credit) == (source.rows, source.credit)


def test_the_default_data_has_natural_titles_and_demographics(movielens):
    assert movielens.checksum.startswith(SOURCES["ml-100k"].checksum)
    assert movielens.notes == ()
    film = movielens.items.set_index("item").loc["127"]
    assert (film["label"], film["genres"]) == ("The Godfather (1972)", ("Action", "Crime", "Drama"))
    assert movielens.users.iloc[1].tolist() == ["2", "female", 53]


def test_the_wheel_and_the_makers_files_give_the_same_tables(copies, movielens):
    makers = load_dataset(copies / "ml-100k" / "u.data")
    for table in ("interactions", "items", "users"):
        pd.testing.assert_frame_equal(getattr(makers, table), getattr(movielens, table))


def test_steam_reviews_of_unlisted_games_are_counted(copies):
    data = load_dataset(copies / "steam-kaggle")
    assert (data.rows_read, len(data.interactions), len(data.items)) == (10_000, 1819, 10_000)
    assert "Rows dropped because their item has no title: 8,181." in data.notes
    assert "HOT WHEELS - Chevy 1956 (2022)" in set(data.items["label"])


def test_lastfm_listens_add_up_by_artist_or_song_from_the_makers_archive(copies, tmp_path):
    with tarfile.open(tmp_path / "lastfm.tar.gz", "w:gz") as tar:
        tar.add(copies / "lastfm-1k", "lastfm-dataset-1K")
    artists = load_dataset(tmp_path / "lastfm.tar.gz", domain="artists")
    songs = load_dataset(tmp_path / "lastfm.tar.gz")
    assert (artists.rows_read, len(artists.items)) == (4997, 234)
    assert artists.interactions["amount"].sum() == songs.interactions["amount"].sum() == 4997
    assert "Mc2 (Live_2009_4_15) by 坂本龍一" in set(songs.items["label"])
    assert songs.users["gender"].tolist() == ["male"]


def test_listens_add_up_across_blocks_and_bad_ones_are_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(lastfm, "_BLOCK_BYTES", 128)
    lines = [f'u{n % 2}\t2009-05-{20 - n}T00:00:00Z\t\t"Band\t\t12" Mix' for n in range(9)]
    lines += ["u0\t2009-05-01T00:00:00Z\t\tBand\t\t", "u0\tcut short"]
    (tmp_path / "listens.tsv").write_text("\n".join(lines))
    data = load_dataset(tmp_path / "listens.tsv")
    assert data.items["label"].tolist() == ['12" Mix by "Band']
    assert data.interactions["amount"].tolist() == [5, 4]
    assert data.interactions["time"].dt.day.tolist() == [12, 13]
    assert data.rows_read == 11
    assert [note[-3:] for note in data.notes[:3]] == [" 1.", " 1.", " 7."]


def test_goodreads_json_is_read_gzipped_and_with_its_authors(copies, tmp_path):
    for file in (copies / "goodreads-ucsd").glob("*.json"):
        (tmp_path / f"{file.name}.gz").write_bytes(gzip.compress(file.read_bytes()))
    (tmp_path / "goodreads_book_authors.json").write_text('{"author_id": "18540", "name": "Eliot"}')
    data = load_dataset(tmp_path)
    assert data.items["label"].tolist() == ["Old Possum's Book of Practical Cats by Eliot"]
    assert data.interactions.iloc[0].tolist()[1:] == [
        "402128",
        4,
        pd.Timestamp("2013-04-19 15:15:15"),
    ]


def test_goodreads_csv_needs_its_id_map(copies, tmp_path):
    path = shutil.copy(copies / "goodreads-ucsd" / "goodreads_interactions.csv", tmp_path)
    with pytest.raises(InputError, match="Put book_id_map.csv and goodreads_books"):
        load_dataset(path)
    source = pd.read_csv(path)
    ids = source["book_id"].unique()
    pd.DataFrame({"book_id_csv": ids, "book_id": ids + 7}).to_csv(tmp_path / "book_id_map.csv")
    books = (json.dumps({"book_id": str(n + 7), "title": f"Book {n}"}) for n in ids)
    (tmp_path / "goodreads_books.json").write_text("\n".join(books))
    data, read = load_dataset(path), source[source["is_read"] == 1]
    assert (data.rows_read, len(data.items), len(data.users)) == (9999, 8972, 15)
    assert len(data.interactions) == len(read)
    assert data.interactions["rating"].count() == 9999 - 7194
    assert data.items.set_index("item").loc["955", "title"] == "Book 948"


def test_recbole_columns_can_be_named(tmp_path):
    (tmp_path / "shop.inter").write_text("user_id:token\titem_id:token\n1\t5\n")
    (tmp_path / "shop.item").write_text("item_id:token\tcaption:token_seq\n5\tTea, The\n")
    with pytest.raises(InputError, match="shop.item has no title column"):
        load_dataset(tmp_path)
    assert load_dataset(tmp_path, {"title": "caption"}).items["label"].tolist() == ["Tea, The"]


def test_a_folder_of_several_data_sets_is_refused(copies):
    with pytest.raises(InputError, match="several data sets .*ml-100k/u.data"):
        load_dataset(copies)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ml100k"], "Did you mean 'ml-100k'"),
        (["no/such.csv"], "does not exist"),
        (["ml-100k", None, "film"], "Did you mean 'films'"),
        (["ml-100k", None, "books"], "holds films, not books"),
        (["ml-100k", {"user": "x"}], "cannot be named"),
    ],
)
def test_a_wrong_argument_is_refused_before_any_download(empty_cache, arguments, message):
    with pytest.raises(InputError, match=message):
        load_dataset(*arguments)
    assert not empty_cache.exists()
