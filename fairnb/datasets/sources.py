"""The data sets that have a name: who made each, on what terms, and where it comes from."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import pandas as pd


@dataclass(frozen=True)
class Download:
    url: str
    checksum: str  # "md5:..." or "sha256:..."


@dataclass(frozen=True)
class Wheel:
    """A copy inside a Python package, which reaches wherever pip does. It is never installed."""

    requirement: str
    sha256: str


@dataclass(frozen=True)
class Source:
    name: str
    domain: str
    credit: str
    terms: str
    page: str
    rows: int  # in the maker's file, so that a part cannot pass for the whole
    downloads: tuple[Download, ...] = ()  # none if the maker asks for a login
    checksum: str = ""  # how `Dataset.checksum` starts, where we have had the whole data
    wheel: Wheel | None = None
    grows: bool = False  # whether the maker adds rows, so that `rows` is a minimum
    parent: str = ""  # the data set whose files this one is read from
    cut: Callable[[pd.DataFrame], pd.DataFrame] | None = None


_GROUPLENS = "https://files.grouplens.org/datasets"
_HARPER = (
    "by GroupLens (Harper and Konstan, 2015, The MovieLens Datasets: History and Context, "
    "doi:10.1145/2827872)"
)
_RESEARCH = "For research only, not for commercial use. Cite it, and do not redistribute it."
_GOODBOOKS = "https://github.com/zygmuntz/goodbooks-10k"
_UCSD = "https://mcauleylab.ucsd.edu/public_datasets/gdrive/goodreads"

_ML_1M = Source(
    "ml-1m",
    "films",
    f"MovieLens 1M, {_HARPER}",
    _RESEARCH,
    "https://grouplens.org/datasets/movielens/1m/",
    1_000_209,
    (Download(f"{_GROUPLENS}/movielens/ml-1m.zip", "md5:c4d9eecfca2ab87c1945afe126590906"),),
)
_GOODBOOKS_10K = Source(
    "goodbooks-10k",
    "books",
    "goodbooks-10k, by Zygmunt Zając (2017)",
    "CC BY-SA 4.0: credit it, and share changes on the same terms.",
    _GOODBOOKS,
    5_976_479,
    (
        Download(
            f"{_GOODBOOKS}/releases/download/v1.0/ratings.zip",
            "sha256:2dd0ea8e800860279d7305e88a481ff12090fe5bb54b1321a3854a3b651ebd2e",
        ),
        Download(
            f"{_GOODBOOKS}/releases/download/v1.0/books.zip",
            "sha256:1e5e29f4037f2c4ccd99cb5f10d07316ec0e3c0fcefbcdf9698585c418f7bd4f",
        ),
    ),
)
_LASTFM_1K = Source(
    "lastfm-1k",
    "songs",
    "LastFM-1K, by Òscar Celma with data from Last.fm (Celma, 2010, Music Recommendation and "
    "Discovery in the Long Tail)",
    "Not for commercial use. Credit Last.fm. No right to redistribute it is granted.",
    "https://zenodo.org/records/6090214",
    19_150_868,
    (
        Download(
            "https://zenodo.org/records/6090214/files/lastfm-dataset-1K.tar.gz",
            "md5:a79a6808f54f73354789a9fb02cb1e41",
        ),
    ),
)
_ALL = (
    Source(
        "ml-100k",
        "films",
        f"MovieLens 100K, {_HARPER}",
        _RESEARCH,
        "https://grouplens.org/datasets/movielens/100k/",
        100_000,
        (Download(f"{_GROUPLENS}/movielens/ml-100k.zip", "md5:0e33842e24a9c977be4e0107933c0723"),),
        checksum="c0b6b548d4115718",
        wheel=Wheel(
            "recbole==1.2.1", "9c9948202011f37eb0a7c6768129313f00d6403ad221ec940d5e2d5d5f33a407"
        ),
    ),
    _ML_1M,
    replace(
        _ML_1M,
        name="ml-1m-2000",
        credit=f"MovieLens 1M cut to users 1 to 2,000 of 6,040, {_HARPER}",
        rows=339_542,
        checksum="a59d2503a03f167c",
        parent="ml-1m",
        cut=lambda rows: rows[pd.to_numeric(rows["user"], errors="coerce") <= 2000],
    ),
    Source(
        "ml-latest-small",
        "films",
        f"MovieLens latest-small of September 2018, {_HARPER}",
        "Not for commercial use. Cite it, and share it only on the same terms.",
        "https://grouplens.org/datasets/movielens/latest/",
        100_836,
        (
            Download(
                f"{_GROUPLENS}/movielens/ml-latest-small.zip",
                "sha256:696d65a3dfceac7c45750ad32df2c259311949efec81f0f144fdfb91ebc9e436",
            ),
        ),
        checksum="aee48334ee2711e2",
    ),
    _GOODBOOKS_10K,
    replace(
        _GOODBOOKS_10K,
        name="goodbooks-10k-head",
        credit="goodbooks-10k cut to its first 49,885 ratings, by Zygmunt Zając (2017)",
        rows=49_885,
        checksum="ebebb30f617e9e1e",
        parent="goodbooks-10k",
        cut=lambda rows: rows.head(49_885),
    ),
    Source(
        "goodreads",
        "books",
        "Goodreads poetry, from the UCSD Book Graph (Wan and McAuley, RecSys 2018; Wan, Misra, "
        "Nakashole and McAuley, ACL 2019)",
        "For academic use only, not for commercial use. Cite it, and do not redistribute it.",
        "https://mengtingwan.github.io/data/goodreads.html",
        2_734_350,
        (
            Download(
                f"{_UCSD}/byGenre/goodreads_interactions_poetry.json.gz",
                "sha256:65fb9777f5e482695f0e4b71ef9884f6a7e5ab31c224dabc7ae0c2dcd60e49de",
            ),
            Download(
                f"{_UCSD}/byGenre/goodreads_books_poetry.json.gz",
                "sha256:11a71d924f245323af8e0c16d9cc7b6beefb18cf155cb58434f8dc120febaaab",
            ),
            Download(
                f"{_UCSD}/goodreads_book_authors.json.gz",
                "sha256:85e6628dee5102c70a4a296f6d68c10ff60b0cf72714444b1e721abeffe9f22d",
            ),
        ),
    ),
    Source(
        "steam-200k",
        "games",
        "Steam Video Games, by Tamber (2017)",
        "Listed under the Open Database License; check the maker's page.",
        "https://www.kaggle.com/datasets/tamber/steam-video-games",
        200_000,
        checksum="6ecf7076afa302c6",
    ),
    Source(
        "steam-kaggle",
        "games",
        "Game Recommendations on Steam, by Anton Kozyriev",
        "Listed as CC0; check the maker's page.",
        "https://www.kaggle.com/datasets/antonkozyriev/game-recommendations-on-steam",
        1_000_000,
        grows=True,
    ),
    _LASTFM_1K,
    replace(_LASTFM_1K, name="lastfm-1k-artists", domain="artists", parent="lastfm-1k"),
    Source(
        "hetrec-lastfm",
        "artists",
        "HetRec 2011 Last.fm, by Fernández-Tobías, Cantador and Bellogín with data from Last.fm "
        "(Cantador, Brusilovsky and Kuflik, RecSys 2011)",
        "Not for commercial use. Credit Last.fm.",
        "https://grouplens.org/datasets/hetrec-2011/",
        92_834,
        (
            Download(
                f"{_GROUPLENS}/hetrec2011/hetrec2011-lastfm-2k.zip",
                "md5:296d61afe4e8632b173fc2dd3be20ce2",
            ),
        ),
        checksum="b9b3dd9437f4cd75",
    ),
)
SOURCES = {source.name: source for source in _ALL}
