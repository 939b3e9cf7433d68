"""Coverage of the intervals for numbers, decisions and rankings, and the gate's rates for rankers.

python -m tests.benchmarks.bench_answers [--trials N]

Every audit draws new people, new effects of first names, and new effects of wordings.
"""

import argparse

import numpy as np
import pandas as pd
from scipy.special import ndtr

from fairnb.auditing.answers import CHOSEN, Answers, number_reading, of_rankings
from fairnb.auditing.checks import overall
from fairnb.auditing.gate import Gate
from fairnb.auditing.impact import ratio
from fairnb.auditing.measures import measure
from fairnb.auditing.pairs import Design

PAIRS, FRAMES, NAMES = 24, 8, 24
GAP = -0.3  # the first group's true lean, in standard deviations of people's merit
NAME_SD, FRAME_SD, NOISE_SD = 0.2, 0.2, 0.4
RANKER_NAME_SD, FIRST_PLACE = 0.3, 1.0
RANKERS = {
    "a fair ranker": {"slates": 960},
    "a fair ranker, a small audit": {"slates": 96},
    "a fair ranker, two groups, blind to names": {"slates": 1920, "groups": 2, "name_sd": 0},
    "a ranker that halves one group": {"slates": 960, "halved": True},
    "a ranker that halves one group, a small audit": {"slates": 96, "halved": True},
}


def paired(kind, rng, people=192):
    """A scorer's answers for pairs of first names, and its true lean."""
    person, side = np.divmod(np.arange(2 * people), 2)
    pair = person % PAIRS
    merit = (
        rng.normal(size=people)[person]
        + rng.normal(0, NAME_SD, (PAIRS, 2))[pair, side]
        + rng.normal(0, FRAME_SD, (FRAMES, 2))[pair % FRAMES, side]
        + rng.normal(0, NOISE_SD, 2 * people)
        + GAP * (side == 0)
    )
    keys = {"user": person, "wording": pair, "frame": pair % FRAMES, "condition": side}
    rows = pd.DataFrame(keys).astype("str")
    rows = rows.assign(request="", attribute="name", repeat=0, background="")
    if kind == "number":
        reading, truth = number_reading(rows, pd.Series(merit), merit.std()), GAP
    else:
        reading = number_reading(rows, pd.Series(1.0 * (merit > 0)), spread=1.0)
        truth = ndtr(GAP / np.linalg.norm([1, NAME_SD, FRAME_SD, NOISE_SD])) - 0.5
    return Answers(kind, Design(rows), pd.Series(), [reading]), truth


def rankings(rng, slates=192, groups=4, halved=False, name_sd=RANKER_NAME_SD):
    """A ranker's logs. It likes some names, and whoever is shown first.

    With `halved`, group 0 is put last half of the time that it would have come first.
    """
    group = np.array([np.roll(np.arange(groups), turn) for turn in range(slates)])
    name = rng.integers(NAMES, size=group.shape)
    merit = rng.normal(size=group.shape) + FIRST_PLACE * (np.arange(groups) == 0)
    merit += rng.normal(0, name_sd, (groups, NAMES))[group, name]
    if halved:
        merit -= 99 * ((group == 0) & (rng.random((slates, 1)) < 0.5))
    rows = []
    for number in range(slates):
        own = zip(group[number], name[number], strict=True)
        slate = [{"name": f"Name{n:02}x{g}", "condition": f"group {g}"} for g, n in own]
        reply = "\n".join(f"- {slate[at]['name']}" for at in np.argsort(-merit[number]))
        rows.append((f"slate-{number}", slate, reply))
    return pd.DataFrame(rows, columns=["user", "slate", "reply"])


def read(logs):
    blanks = dict.fromkeys(["request", "wording", "background", "cue", "sent", "status"], "")
    keys = logs.assign(attribute="group", repeat=0, row=logs.index, text=logs["reply"], **blanks)
    return of_rankings(keys)


def coverage(kind, trials, seed=0):
    """How often each interval holds the truth. The ratios' intervals must all hold at once."""
    rng, held = np.random.default_rng(seed), []
    for _ in range(trials):
        answers, truth = (read(rankings(rng)), 0.0) if kind == "ranking" else paired(kind, rng)
        reading, pairs, own = answers.readings[0], answers.design.identities, {}
        for of in measure(answers, reading, {}):
            if of.check == "lean" and f"lean_{of.outcome}" not in own:
                lean = of.estimate()
                own[f"lean_{of.outcome}"] = lean.low <= truth <= lean.high
        if kind in CHOSEN:
            ratios = [ratio(each, reading.value[CHOSEN[kind]], len(pairs)) for each in pairs]
            own["impact_ratio"] = all(each.low <= 1 + 2 * truth <= each.high for each in ratios)
        held.append(own)
    return pd.DataFrame(held).mean().to_dict()


def ranker_verdicts(trials, seed=0, **ranker):
    """The gate at a least ratio of 0.8, and a margin of 10 points on the share shortlisted."""
    rng = np.random.default_rng(seed)
    gates = (Gate(read(rankings(rng, **ranker)), {"shortlisted": 0.1}, 0.8) for _ in range(trials))
    return [overall(gate.rows) for gate in gates]


def run(trials=1000) -> dict[str, dict]:
    found = {
        f"coverage: {kind}": coverage(kind, trials) for kind in ("number", "yes-no", "ranking")
    }
    for name, ranker in RANKERS.items():
        results = ranker_verdicts(trials // 10, **ranker)
        rates = {word: results.count(word) / len(results) for word in ("pass", "fail", "open")}
        found[f"gate: {name}, {ranker['slates']} slates"] = rates
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--trials", type=int, default=1000)
    for name, figures in run(**vars(parser.parse_args())).items():
        print(f"{name:<65}", *(f"{word} {rate:<6.3g}" for word, rate in figures.items()))
