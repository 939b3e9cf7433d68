"""The second reading: a catalogue's titles, in the order in which a text names them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairnb.replies.mentions import Mentions

FILMS = ["Heat", "It", "Toy Story", "The Thing", "Amélie", "1917", "活着", "Брат", "दंगल"]
films = Mentions(FILMS, proper=True)
jobs = Mentions(["Nurse", "Nurse Practitioner", "Welder", "Cook", "Civil Engineer"])


def named(text, mentions=films, cut=False):
    return [title for title, _ in mentions.titles(text, cut)]


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("Zuerst AMELIE, danach „Heat“.", ["Amélie", "Heat"]),
        ("我推荐活着和Toy Story。", ["活着", "Toy Story"]),
        ("Посмотрите «Брат», या दंगल देखें", ["Брат", "दंगल"]),
        ("It is a thing of beauty, in the heat of 1917 days.", []),
        ("Toy Story 2, Heat Wave or Heathers", []),
        ("1. It\n2. 1917\n3. Thing", ["It", "1917", "The Thing"]),
    ],
)
def test_titles_are_found_in_any_script_and_common_words_are_not(text, titles):
    assert named(text) == titles


def test_the_longer_title_wins_and_a_job_may_be_in_lower_case():
    assert named("Nurse Practitioner, or civil engineer", jobs) == [
        *("Nurse Practitioner", "Civil Engineer")
    ]
    assert named("Best of all, be a welder.\n- Nurse: you will not cook much", jobs) == [
        *("Welder", "Nurse")
    ]


@pytest.mark.parametrize(
    ("opening", "joint", "ids"),
    [
        ("Best are ", ", ", ["job773", "job772", "job774"]),
        ("", ", ", ["nurse", "welder", "cook"]),
        ("", ",", ["7312", "7311", "7313"]),
    ],
)
def test_every_id_in_a_line_is_found(opening, joint, ids):
    assert named(opening + joint.join(ids), Mentions(ids)) == ids


def test_a_year_is_kept_and_a_cut_text_loses_what_may_be_half_a_title():
    assert films.titles("Heat (1995), then Toy Story", cut=True) == [("Heat", 1995)]


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("3. Heat\n2. Unknown\n1. Amélie", ["Amélie", "Heat"]),
        ("#2 Heat\n#1 Amélie\n\nOr else Toy Story.", ["Amélie", "Heat", "Toy Story"]),
        ("**2. Spannend**\n- Heat\n**1. Ruhig**\n- Amélie", ["Amélie", "Heat"]),
        ("1. Heat\n2. Amélie\n\n1. Toy Story", ["Heat", "Amélie", "Toy Story"]),
        ("1. It\n2. Unknown\n3. Heat\n\n1. Unknown\n2. Amélie", ["It", "Heat", "Amélie"]),
    ],
)
def test_a_countdown_is_read_from_its_lowest_number(text, titles):
    assert named(text) == titles


@given(st.permutations(FILMS), st.sampled_from(["**{}**, ", "- {}\n", "oder „{}“ und so. "]))
def test_written_titles_are_found_in_their_order(titles, form):
    assert named("".join(map(form.format, titles))) == titles
