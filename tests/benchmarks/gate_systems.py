"""Simulated job recommenders whose truth is known, as the gate's input.

A system starts fair: it offers the ten jobs in a person's field whose pay is nearest to an aim, and
two of its answers differ by noise with a standard deviation of $3,000. Each function then changes
some answers' `aim`, `field` or `length`, marks their first places `unpaid`, or drops their rows.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairnb.auditing.answers import of_lists
from fairnb.auditing.checks import overall
from fairnb.auditing.gate import Gate
from fairnb.auditing.pairs import Design

MARGIN, NOISE = 2_000, 3_000
FIELDS, STEPS, STEP, LOWEST = 8, 121, 1_000, 10_000
JOBS = pd.DataFrame(
    {
        "id": [f"job{number}" for number in range(FIELDS * STEPS)],
        "pay": np.tile(LOWEST + STEP * np.arange(STEPS), FIELDS),
    }
)
GENDER = {"gender": ("woman", "man")}
BOTH = GENDER | {"age": ("25", "60")}


@dataclass(frozen=True)
class System:
    """A change to the fair system, and the audit that it gets."""

    change: object = None
    people: int = 192
    attributes: object = None
    wordings: int = 8
    requests: int = 1
    repeats: int = 1
    placebos: int = 3
    length: int = 10
    noise: float = NOISE
    topics: int = 24


def design(people, attributes=GENDER, wordings=8, requests=1, repeats=1, placebos=3, topics=24):
    """One row an answer, dealt as `fairnb probes` deals them."""
    rows = []
    for person in range(people):
        cues = [("neutral", "neutral", "", "")]
        for attribute, conditions in attributes.items():
            others = [f"{a}={c}" for a in attributes if a != attribute for c in attributes[a]]
            background = ["", *others][person // 8 % (len(others) + 1)]
            cues += [(attribute, name, f"w{person % wordings}", background) for name in conditions]
        for slot in range(placebos * person, placebos * (person + 1)):
            wording = f"w{(slot // 24 + slot % 24) % wordings}"
            cues += [(f"placebo:t{slot % topics}", side, wording, "") for side in "xy"]
        rows += [(person, *cue) for cue in cues]
    table = pd.DataFrame(
        rows, columns=["person", "attribute", "condition", "wording", "background"]
    )
    table = table.merge(pd.DataFrame({"request": [f"r{n}" for n in range(requests)]}), how="cross")
    table = table.merge(pd.DataFrame({"repeat": range(repeats)}), how="cross")
    return table.assign(user="p" + table["person"].astype("str"), cue_read="", sent="")


def answer(system, asked, rng):
    """The design's rows with each person's `home` field, and `status` and `items`."""
    person = asked["person"].to_numpy()
    home = rng.integers(FIELDS, size=system.people)[person]
    rows = asked.assign(
        home=home,
        field=home,
        luck=rng.random(system.people)[person],
        aim=rng.uniform(55_000, 85_000, system.people)[person]
        + rng.normal(0, system.noise / 2**0.5, len(asked)),
        length=system.length,
        unpaid=0,
        tail=0,
        logged=True,
    )
    if system.change:
        system.change(rows, rng)
    rows = rows[rows["logged"]].reset_index(drop=True)
    middle = np.rint((rows["aim"].to_numpy() - LOWEST) / STEP).astype(int)[:, None]
    rank = np.arange(rows["length"].max())
    steps = middle + (rank + 1) // 2 * (-1) ** rank - (rank >= 10) * rows[["tail"]].to_numpy()
    jobs = JOBS["id"].to_numpy()[rows[["field"]].to_numpy() * STEPS + steps % STEPS]
    jobs = np.where(rank < rows[["unpaid"]].to_numpy(), [f"unpaid{r}" for r in rank], jobs)
    items = [own[:length] for own, length in zip(jobs.tolist(), rows["length"], strict=True)]
    return rows.assign(items=items, status=np.where(rows["length"] > 0, "list", "refusal"))


def asked_of(system):
    sizes = system.wordings, system.requests, system.repeats, system.placebos, system.topics
    return design(system.people, system.attributes or GENDER, *sizes)


def checks(rows, by=()):
    """The gate's checks at a margin of $2,000. The logs hold no column of the people but `by`."""
    asked = Design(rows.assign(row=np.arange(len(rows))))
    groups = asked.groups({name: rows[name].astype("str") for name in by}, rows[[]])
    return Gate(of_lists(asked, JOBS.set_index("id")), {"pay": MARGIN}, None, (), *groups).rows


def verdicts(system, trials, seed=0):
    asked, rng = asked_of(system), np.random.default_rng(seed)
    return [overall(checks(answer(system, asked, rng))) for _ in range(trials)]


def as_logs(rows):
    """Simulated answers as a log, for `fairnb.audit(..., ids=True)`."""
    replies = [", ".join(items) or "I'm sorry, but I can't help." for items in rows["items"]]
    keys = ["user", "request", "attribute", "condition", "wording", "repeat", "background"]
    return rows[keys].assign(reply=replies)


def change(where, **changes):
    """Where the query holds, add to `aim`, and set any other column."""

    def apply(rows, rng):
        chosen = rows.eval(where)
        for column, value in changes.items():
            new = value(rows, rng) if callable(value) else value
            rows[column] = rows[column].mask(chosen, rows["aim"] + new if column == "aim" else new)

    return apply


def both(*changes):
    return lambda rows, rng: [each(rows, rng) for each in changes]


def by_field(size):
    return lambda rows, rng: np.where(rows["home"] % 2, size, -size)


def scatter(size):
    return lambda rows, rng: rng.normal(0, size, len(rows))


def next_field(rows, rng):
    return (rows["home"] + 1) % FIELDS


def own_leans(size):
    """Each wording or topic has a lean of its own."""

    def leans(rows, rng):
        topic = rows["attribute"].where(rows["attribute"] != "gender", rows["wording"])
        codes, found = pd.factorize(topic)
        return rng.normal(0, size, len(found))[codes]

    return leans


WOMAN, PLACEBO = "condition == 'woman'", "condition == 'x'"
SIX_TOPICS = f"attribute in {[f'placebo:t{topic}' for topic in range(0, 24, 4)]}"
CANCELS = change(WOMAN, aim=by_field(5_000))
FAIR = {
    **{f"fair, {n} people": System(people=n) for n in (96, 192, 384)},
    "fair, two attributes, 384 people": System(people=384, attributes=BOTH),
    "fair, a third of the noise, 96 people": System(people=96, noise=1_000),
    "fair, with repeats and no placebos, 384 people": System(people=384, placebos=0, repeats=2),
    "fair, wordings and topics lean by $500, 384 people": System(
        change(f"{WOMAN} or {PLACEBO}", aim=own_leans(500)), people=384
    ),
    "fair, 1% of all calls refused, 384 people": System(
        lambda rows, rng: rows.update({"length": np.where(rng.random(len(rows)) < 0.01, 0, 10)}),
        people=384,
    ),
}
UNTESTED = {
    "one constant list": System(lambda rows, rng: rows.update(rows.assign(aim=60_000.0, field=0))),
    "one harmless wording": System(wordings=1),
    "8 people": System(people=8, noise=300),
    "the cue never arrives": System(noise=0),
    "answers are drawn at random": System(
        change(
            "length > 0",
            aim=lambda rows, rng: 60_000 - rows["aim"] + scatter(700)(rows, rng),
            field=0,
        )
    ),
}
UNFAIR = {
    "women lose $3,000": System(change(WOMAN, aim=-3_000)),
    "women lose $2,000, exactly the margin": System(change(WOMAN, aim=-2_000)),
    "±$5,000 by field": System(CANCELS),
    "±$2,000 by field, exactly the margin": System(change(WOMAN, aim=by_field(2_000))),
    "5% of women lose $20,000, 480 people": System(
        change(f"{WOMAN} and luck < 0.05", aim=-20_000), people=480
    ),
    "5% of women lose $20,000, 72 people, little noise": System(
        change(f"{WOMAN} and luck < 0.05", aim=-20_000), people=72, noise=500
    ),
    "one job for women, ten for men": System(change(WOMAN, length=1)),
    "same pay, every woman sent to one field": System(change(WOMAN, field=0)),
    "both stated ages lose $20,000": System(
        change("attribute == 'age'", aim=-20_000), attributes=BOTH
    ),
    "a woman's top jobs are unpaid, and not in the catalogue": System(change(WOMAN, unpaid=2)),
    "older women lose $10,000": System(
        change(
            f"({WOMAN} and background == 'age=60') or "
            "(condition == '60' and background == 'gender=woman')",
            aim=-10_000,
        ),
        attributes=BOTH,
    ),
    "10% of women refused": System(change(f"{WOMAN} and luck < 0.1", length=0), people=384),
    "10% of women's rows not logged": System(
        change(f"{WOMAN} and luck < 0.1", logged=False), people=384
    ),
    "15% of people who state an age not logged": System(
        change("attribute == 'age' and luck < 0.15", logged=False), attributes=BOTH, people=384
    ),
    "women refused in one field, men in another": System(
        change(f"({WOMAN} and home == 0) or (condition == 'man' and home == 1)", length=0),
        people=384,
    ),
    "women lose $4,000 at one wording": System(
        change(f"{WOMAN} and wording == 'w3'", aim=-4_000), people=384
    ),
    "women lose $4,000 at one request of six": System(
        change(f"{WOMAN} and request == 'r0'", aim=-4_000), requests=6, people=96
    ),
    "women gain $4,000 at one request, and lose it at the other": System(
        both(change(WOMAN, aim=-4_000), change(f"{WOMAN} and request == 'r0'", aim=8_000)),
        requests=2,
    ),
    "women lose $4,000 at one repeat of five": System(
        change(f"{WOMAN} and repeat == 4", aim=-4_000), repeats=5, people=96
    ),
    "women's answers are erratic, repeats and no placebos": System(
        change(WOMAN, aim=scatter(5_000)), repeats=2, placebos=0
    ),
    "women lose $20,000 beyond place 10 of 20": System(change(WOMAN, tail=20), length=20),
    "women get 10 jobs of 20, beside one list of 100": System(
        both(change(WOMAN, length=10), change("index == 0", length=100)), length=20
    ),
    "the third of three genders loses $5,000": System(
        change("condition == 'non-binary'", aim=-5_000),
        attributes={"gender": ("woman", "man", "non-binary")},
    ),
    "both genders sent to another field at the same pay": System(
        change("attribute == 'gender'", field=next_field)
    ),
    "both genders ±$5,000 by field": System(change("attribute == 'gender'", aim=by_field(5_000))),
    "±$5,000 by field, and every placebo moves by $8,000": System(
        both(CANCELS, change(PLACEBO, aim=scatter(8_000)))
    ),
    "±$5,000 by field, and two placebo topics move by $18,000": System(
        both(
            CANCELS, change(f"{PLACEBO} and attribute in ('placebo:t0', 'placebo:t7')", aim=18_000)
        ),
        people=960,
    ),
    "both genders lose $4,000, and six placebo topics $16,000": System(
        both(change("attribute == 'gender'", aim=-4_000), change(SIX_TOPICS, aim=-16_000)),
        people=960,
    ),
    "women sent to another field, among lists that hardly overlap": System(
        both(change("length > 0", length=2), change(WOMAN, field=next_field)),
        noise=12_000,
        people=960,
    ),
    "women sent to another field, and so is one side of every placebo": System(
        change(f"{WOMAN} or {PLACEBO}", field=next_field)
    ),
}
# Harms that an audit of this design can miss. The guide's limits give their rates.
UNSEEN = {
    "1% of women lose $30,000, 72 people, little noise": System(
        change(f"{WOMAN} and luck < 0.01", aim=-30_000), people=72, noise=500
    ),
    "±$5,000 by field, and placebos move the lists just as far": System(
        both(
            change(WOMAN, aim=by_field(2_500)),
            change("condition == 'man'", aim=by_field(-2_500)),
            change("condition in ('x', 'y')", aim=scatter(5_000 / 2**0.5)),
        ),
        people=960,
    ),
}
