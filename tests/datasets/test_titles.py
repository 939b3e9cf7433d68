import pytest

from fairnb.datasets.titles import book_title, film_title


@pytest.mark.parametrize(
    ("listed", "title", "year", "aliases"),
    [
        ("Godfather, The (1972)", "The Godfather", 1972, ()),
        ("Misérables, Les (1995) ", "Les Misérables", 1995, ()),
        ("Enfer, L' (1994)", "L'Enfer", 1994, ()),
        ("Tin Drum, The (Blechtrommel, Die) (1979)", "The Tin Drum", 1979, ("Die Blechtrommel",)),
        ("Associate, The (L'Associe)(1982)", "The Associate", 1982, ("L'Associe",)),
        ("Seven (a.k.a. Se7en) (1995)", "Seven", 1995, ("Se7en",)),
        ("Crow, The: Wicked Prayer (2005)", "The Crow: Wicked Prayer", 2005, ()),
        ("Good, The Bad and The Ugly, The (1966)", "The Good, The Bad and The Ugly", 1966, ()),
        ("Land Before Time III (1995) (V)", "Land Before Time III", 1995, ()),
        ("(500) Days of Summer (2009)", "(500) Days of Summer", 2009, ()),
        ("Frontière(s) (2007)", "Frontière(s)", 2007, ()),
        ("Die, Mommie, Die (2003)", "Die, Mommie, Die", 2003, ()),
        ("Death Note (2006–2007)", "Death Note", 2006, ()),
        ("Wait&#8230; Q&notes (2000)", "Wait… Q&notes", 2000, ()),
        ("1984", "1984", None, ()),
    ],
)
def test_film_titles_read_as_people_write_them(listed, title, year, aliases):
    assert film_title(listed) == (title, year, aliases)


def test_a_book_loses_its_series_but_is_still_known_by_its_full_and_original_names():
    book = book_title("Catching Fire (The Hunger Games, #2)", "En llamas")
    assert book.title == "Catching Fire"
    assert book.aliases == ("Catching Fire (The Hunger Games, #2)", "En llamas")


def test_brackets_inside_a_book_title_stay():
    assert book_title("Grace (Eventually): Thoughts").title == "Grace (Eventually): Thoughts"
