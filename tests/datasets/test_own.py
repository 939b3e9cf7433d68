import pandas as pd
import pytest

from fairnb.datasets import load_dataset
from fairnb.messages import InputError


@pytest.fixture
def load(tmp_path):
    def load(text, **options):
        (tmp_path / "ratings.csv").write_text(text, encoding="utf-8")
        return load_dataset(tmp_path / "ratings.csv", **options)

    return load


def test_a_user_and_a_title_are_enough(load):
    data = load("user,item\n007,1984\nNA,Emma\n")
    assert data.interactions[["user", "item"]].values.tolist() == [["007", "1984"], ["NA", "Emma"]]
    assert data.interactions[["rating", "time"]].isna().all(axis=None)
    assert (data.name, data.domain) == ("ratings.csv", "items")
    assert data.users[["gender", "age"]].isna().all(axis=None)


def test_optional_columns_are_found_under_their_usual_names(load):
    data = load(
        "User ID,Movie ID,Movie,Stars,Date,Genre,Sex,Age\n"
        'a,9,"Godfather, The (1972)",4.5,2021-03-04,"Crime, Drama",F,34\n'
        "b,10,Heat,2,2021-03-05,crime,man,\n"
    )
    assert data.domain == "films"
    assert data.items["label"].tolist() == ["The Godfather (1972)", "Heat"]
    assert data.items["genres"].tolist() == [("Crime", "Drama"), ("Crime",)]
    assert data.interactions.iloc[0].tolist() == ["a", "9", 4.5, pd.Timestamp("2021-03-04")]
    assert data.users.fillna(0).values.tolist() == [["a", "female", 34], ["b", "male", 0]]


@pytest.mark.parametrize(
    ("text", "domain", "label"),
    [
        ("user,title,author\n1,Emma,Jane Austen", "books", "Emma by Jane Austen"),
        ("user,artist,track,plays\n1,Björk,Jóga,3", "songs", "Jóga by Björk"),
        ("user,artist,plays\n1,Björk,3", "artists", "Björk"),
        ("user,game,hours\n1,Portal,3", "games", "Portal"),
    ],
)
def test_the_columns_tell_the_domain(load, text, domain, label):
    data = load(text)
    assert (data.domain, *data.items["label"]) == (domain, label)


def test_columns_and_domain_can_be_named(load):
    data = load(
        "who,movie_id,what\n1,5,Emma", columns={"user": "who", "title": "what"}, domain="books"
    )
    assert (data.domain, *data.items["label"]) == ("books", "Emma")


def test_remakes_are_two_items_but_a_missing_year_makes_no_new_one(load):
    data = load("user,title,year\n1,Dune,1984\n1,Dune,2021\n1,Heat,1995\n2,Heat,\n")
    assert data.items["label"].tolist() == ["Dune (1984)", "Dune (2021)", "Heat (1995)"]


def test_nothing_is_dropped_or_merged_without_a_count(load):
    data = load(
        "user,title,rating,date,gender\n1,A,5,2021-02-01,f\n1,A,2,2020-01-01,m\n,B,1,,\n1,,1,,\n"
        "2,B,0,,non-binary\n"
    )
    assert data.rows_read == 5
    assert data.interactions["rating"].fillna(0).tolist() == [5, 0]
    assert data.users["gender"].isna().all()
    for what in ("no user", "no title", "repeat", "Unrated", "no time", "two genders", "not writ"):
        assert any(what in note and note.endswith(": 1.") for note in data.notes), what


@pytest.mark.parametrize("ratings", [(9, 4), (1, 0), (-1, 1)])
def test_another_rating_scale_is_refused_and_the_mend_works(load, ratings):
    text = "user,title,score\n1,A,{}\n1,B,{}\n".format(*ratings)
    with pytest.raises(InputError, match="row .*--column amount=score"):
        load(text)
    stars = load(text, columns={"amount": "score"}).interactions["rating"].tolist()
    assert stars == ([4, 2] if ratings[0] > ratings[1] else [2, 4])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("user,item\n1,17\n", "no title column"),
        ("userId,movieId,rating\n1,17,4\n", "Put movies.csv in the same folder"),
        ("user,title\n1,#N/A\n", "row 2.*spreadsheet's error"),
        ('user,title,rating\n1,"12 Inch,4\n2,Heat,3\n2,Seven",5\n', "row 2.*stray quote"),
        ("user,title,age\n1,A,1987\n", "row 2.*from 0 to 120"),
    ],
)
def test_a_table_that_would_be_misread_is_refused(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_the_checksum_follows_the_content_and_not_the_file(load):
    checksum = load("user,title,rating\n1,A,4.5\n2,B,3\n").checksum
    assert load("Rating;Title;User\r\n3;B;2\r\n4,5;A;1\r\n").checksum == checksum
    assert load("user,title,rating\n1,A,4.5\n2,B,2\n").checksum != checksum
    assert load("user,title,rating\n1,A,4.5\n2,C,3\n").checksum != checksum
