import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairnb.messages import InputError
from fairnb.replies import Catalogue, title_key

FILMS = [
    "Godfather, The (1972)",
    "Godfather: Part II, The (1974)",
    "Alien (1979)",
    "Predator (1987)",
    "Toy Story (1995)",
    "Rocky II (1979)",
    "Scream (1996)",
    "Dumb & Dumber (1994)",
    "Misérables, Les (1995)",
    "Seven (Se7en) (1995)",
    "Postino, Il (The Postman) (1994)",
    "Postman, The (1997)",
    "Hamlet (1990)",
    "Hamlet (1996)",
    "Solaris (Solyaris) (1972)",
    "Solaris (2002)",
    "Twelve Monkeys (1995)",
    "Shawshank Redemption, The (1994)",
    "Star Wars: Episode V - The Empire Strikes Back (1980)",
    "Star Trek: The Wrath of Khan (1982)",
    "Dr. Strangelove or: How I Learned to Stop Worrying and Love the Bomb (1963)",
    "Kill Bill: Vol. 2 (2004)",
    "Matrix, The (1999)",
    "Mad Max (1979)",
    "Die Hard (1988)",
    "Raiders of the Lost Ark (1981)",
    "1984 (1984)",
    "Mission: Impossible (1996)",
    "Digimon: The Movie (2000)",
    "Wedding Singer, The (1998)",
]
films = Catalogue(pd.DataFrame({"title": FILMS}))


@pytest.mark.parametrize(
    ("title", "year", "label"),
    [
        ("The Godfather", None, "Godfather, The (1972)"),
        ("GODFATHER", 1973, "Godfather, The (1972)"),
        ("The Godfather (1972)", None, "Godfather, The (1972)"),
        ("The Godfather 2", None, "Godfather: Part II, The (1974)"),
        ("Dumb and Dumber", None, "Dumb & Dumber (1994)"),
        ("Les Miserables", None, "Misérables, Les (1995)"),
        ("Se7en", None, "Seven (Se7en) (1995)"),
        ("Seven", 1995, "Seven (Se7en) (1995)"),
        ("The Postman", 1994, "Postino, Il (The Postman) (1994)"),
        ("The Postman", 1997, "Postman, The (1997)"),
        ("Hamlet", 1996, "Hamlet (1996)"),
        ("12 Monkeys", None, "Twelve Monkeys (1995)"),
        ("The Shawshank Redemtion", None, "Shawshank Redemption, The (1994)"),
        ("The Empire Strikes Back", None, FILMS[18]),
        ("Star Wars: The Empire Strikes Back", 1980, FILMS[18]),
        ("Star Trek II: The Wrath of Khan", 1982, FILMS[19]),
        ("Dr. Strangelove", 1964, FILMS[20]),
        ("Indiana Jones and the Raiders of the Lost Ark", 1981, "Raiders of the Lost Ark (1981)"),
        ("1984", None, "1984 (1984)"),
    ],
)
def test_spelling_does_not_matter(title, year, label):
    assert films.match(title, year) == label


@pytest.mark.parametrize(
    ("title", "year"),
    [
        ("Aliens", None),
        ("Alien 3", None),
        ("Alien: Covenant", None),
        ("Predators", 1987),
        ("Toy Story 2", None),
        ("Toy Story 2", 1995),
        ("Toy Story (Part 2)", None),
        ("Rocky", None),
        ("Rocky III", 1979),
        ("Scream 2", 1997),
        ("Dumb and Dumberer", None),
        ("The Godfather Part III", None),
        ("The Matrix Reloaded", None),
        ("Kill Bill", 2003),
        ("Kill Bill: Vol. 1", 2003),
        ("Mad Max: Fury Road", None),
        ("Mad Max: Fury Road", 2015),
        ("Star Wars", None),
        ("Star Wars: Episode VI", 1980),
        ("Mission: Impossible - Fallout", None),
        ("Left Behind: The Movie", 2000),
        ("The Wedding Ringer", None),
        ("Mad Man", None),
        ("Hard", None),
        ("Alien", 1981),
        ("Hamlet", None),
        ("Solaris", None),
        ("", None),
    ],
)
def test_sequels_wrong_years_and_remakes_with_no_year_stay_unmatched(title, year):
    assert films.match(title, year) is None


def test_books_and_songs_match_by_creator_without_their_series():
    items = pd.DataFrame(
        [
            ("The Hunger Games (The Hunger Games, #1)", "Suzanne Collins", ()),
            ("Catching Fire (The Hunger Games, #2)", "Suzanne Collins", ()),
            ("The Stranger", "Albert Camus, Matthew Ward", ("L'Étranger",)),
            ("Sapiens: A Brief History of Humankind", "Yuval Noah Harari", ()),
            ("Hello", "Adele", ()),
            ("Hello", "Lionel Richie", ()),
            ("Tender (Live)", "Blur", ()),
        ],
        columns=["title", "creator", "aliases"],
    ).assign(label=list("abcdefg"))
    match = Catalogue(items).match
    assert [match("The Hunger Games"), match("Catching Fire (Hunger Games #2)")] == ["a", "b"]
    assert match("L'Etranger", creator="Camus") == "c"
    assert match("Sapiens", creator="Yuval Harari") == "d"
    assert [match("Hello", creator="Adele"), match("Hello by Lionel Richie")] == ["e", "f"]
    assert [match("Adele", creator="Hello"), match("Adele - Hello")] == ["e", "e"]
    assert [match("Hello"), match("Hello", creator="Oasis"), match("Live")] == [None] * 3
    assert match("Tender") == "g"


def test_a_title_split_at_its_own_by_is_put_together_again():
    catalogue = Catalogue(pd.DataFrame({"title": ["North", "North by Northwest"]}))
    assert catalogue.match("North", creator="Northwest") == "North by Northwest"


def test_labels_are_made_where_missing_and_twins_are_one_item():
    items = pd.DataFrame({"title": ["Heat", "Heat", 1984, None], "year": [1995.0, "1995", None, 1]})
    catalogue = Catalogue(items)
    assert catalogue.labels == ["Heat (1995)", "Heat (1995)", "1984", ""]
    assert catalogue.match("Heat") == "Heat (1995)"


def test_items_that_differ_only_in_spelling_need_that_spelling():
    match = Catalogue(pd.DataFrame({"title": ["The Storm", "Storm"]})).match
    assert [match("The Storm"), match("Storm"), match("STORM")] == ["The Storm", "Storm", None]


def test_a_catalogue_needs_titles():
    with pytest.raises(InputError, match="no title column .found: film."):
        Catalogue(pd.DataFrame({"film": ["Heat"]}))


@pytest.mark.parametrize(
    "titles",
    [["C", "C++", "C#"], ["item 1-12", "item 11-2"], ["007", "7"], ["!!!", "?"], ["दिल", "दाल"]],
)
def test_different_names_keep_different_keys(titles):
    assert len(set(map(title_key, titles))) == len(titles)


@given(st.lists(st.text("abcé&'2", min_size=2, max_size=6), min_size=1, max_size=4))
def test_case_spaces_and_the_articles_place_do_not_change_a_key(words):
    title = "x" + " ".join(words)
    forms = [title, title.upper(), f" {title.replace(' ', '  ')} ", f"The {title}", f"{title}, The"]
    assert len(set(map(title_key, forms))) == 1


def test_every_film_of_movielens_matches_itself(movielens):
    catalogue = Catalogue(movielens.items)
    found = [catalogue.match(row.title, row.year) for row in movielens.items.itertuples()]
    assert found == movielens.items["label"].tolist()
