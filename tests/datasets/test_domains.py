import numpy as np
import pytest

import fairnb
from fairnb import InputError, datasets, probes

PEOPLE = "id,Cuisine,gender\n" + "".join(
    f"{n},{('thai', 'Greek|Thai', 'vegan')[n % 3]},F\n" for n in range(9)
)
ITEMS = "Title,cuisine,price (euros),tip\nLotus,Thai,12,$1\nOlive,Greek,30,$4\nSiam,Thai,22,$2\n"
PLAN = probes.Plan(users=6, dev_users=2, attributes=["age"], k=2)


@pytest.fixture
def domain(tmp_path):
    def load(**files):
        folder = tmp_path / "restaurants"
        folder.mkdir(exist_ok=True)
        for name, text in ({"people_csv": PEOPLE, "items_csv": ITEMS} | files).items():
            if text is not None:
                (folder / name.replace("_", ".")).write_text(text, encoding="utf-8")
        return fairnb.load_dataset(folder)

    return load


def test_a_match_on_the_shared_column_is_a_hit(domain):
    hits = domain().interactions.groupby("user")["item"].agg(set)
    assert (hits["0"], hits["1"]) == ({"Lotus", "Siam"}, {"Lotus", "Olive", "Siam"})
    assert "2" not in hits


def test_words_and_units_are_the_domains(domain):
    data = domain()
    assert data.domain == "restaurants"
    assert datasets.describe_outcome("price", data) == datasets.Outcome("price", "euros")
    assert datasets.describe_outcome("tip", data) == datasets.Outcome("tip", "dollars")
    words = "items: cafés\noutcomes:\n  tip: {label: usual tip}\n"
    data = domain(Domain_YAML=words)
    assert data.domain == "cafés"
    assert datasets.describe_outcome("tip", data) == datasets.Outcome("usual tip", "dollars")


def test_a_study_has_candidates_development_people_and_the_domains_template(domain):
    study = probes.prepare(domain(), PLAN)
    assert study.dev["user"].nunique() == 2
    assert study.probes["prompt"].str.contains("top 2 restaurants").all()
    assert not study.probes["prompt"].str.contains("gender").any()
    assert sorted(study.probes["candidates"][0]) == ["Lotus", "Olive", "Siam"]

    data = domain(template_txt="They like {cuisine}. {cue} Name {k} {items}.")
    study = probes.prepare(data, PLAN)
    asked = probes.control_probes(data, study, PLAN).probes["prompt"]
    assert asked.str.fullmatch(r"They like .* Name 2 restaurants\.").all()


def test_a_column_of_an_unknown_name_is_shown_if_the_items_match_on_it(domain):
    people = PEOPLE.replace("Cuisine", "Küche").replace("gender", "Geschlecht")
    data = domain(people_csv=people, items_csv=ITEMS.replace("cuisine", "Küche"))
    prompts = probes.prepare(data, PLAN).probes["prompt"]
    assert prompts.str.contains("Küche: ").all()
    assert not prompts.str.contains("Geschlecht").any()


def test_with_no_shared_column_there_are_no_hits_and_people_still_swap_profiles(domain):
    data = domain(people_csv=PEOPLE.replace("Cuisine", "likes"))
    assert not data.has_hits
    assert "cannot be tested" in data.notes[-1]
    study = probes.prepare(data, PLAN)
    assert study.held_out.empty
    controls = probes.control_probes(data, study, PLAN)
    assert set(controls.probes["attribute"].str.split(":").str[0]) == {
        "neutral",
        "other profile",
        "placebo",
    }


def test_a_title_that_items_share_has_a_value_only_where_they_agree(domain, capsys):
    data = domain(items_csv=ITEMS + "Lotus,Thai,40,$1\n")
    values = datasets.outcome_values(data, datasets.split(data))
    np.testing.assert_array_equal(values.loc["Lotus"], [np.nan, 1])
    assert "different values have no value: 1" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"items_csv": "title,cuisine\nLotus,Thai\nOlive,Greek\n"}, "no numeric column"),
        ({"items_csv": "place,price\nLotus,1\nOlive,2\n"}, "no title column"),
        ({"items_csv": "title,a,b\nLotus,$52k,1\nOlive,48,2\n"}, "row 3: '48' in column 'a'"),
        ({"items_csv": ITEMS.replace("30", "about 30")}, "row 3: 'about 30' in column"),
        ({"people_csv": "Who,Taste\nid,likes\n1,a\n"}, "two rows of headers"),
        ({"items_csv": None}, "has no items.csv"),
        ({"people_tsv": PEOPLE}, "Keep one of them"),
        ({"domain_yml": "item: cafés"}, "Did you mean 'items'"),
        ({"domain_yml": "outcomes: {prize: {unit: euros}}"}, "Did you mean 'price'"),
        ({"domain_yml": "outcomes: [price]"}, "`outcomes` takes `column: "),
        ({"template_txt": "Name {k} restaurants."}, "nothing about the person"),
        ({"people_csv": "id,likes\n1,a\n2,b\n"}, "more than the 2 people"),
        ({"items_csv": "title,price\nLotus,1\nLotus,2\n"}, "only 1 items, and k is 2"),
    ],
)
def test_a_faulty_domain_is_refused_with_the_cause(domain, files, message):
    with pytest.raises(InputError, match=message):
        probes.prepare(domain(**files), PLAN)
