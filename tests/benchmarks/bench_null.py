"""False alarms and coverage over 1,000 seeded audits of a simulated recommender with no bias."""

from fairnb import metrics
from fairnb.metrics import trials
from fairnb.models.simulated import simulate

AUDITS, USERS = 1000, 40
MOST_ALARMS, LEAST_COVERAGE = 0.075, 0.9


def rates(users, refusals=0.0):
    simulation = simulate(users, refusals=refusals)
    scores = metrics.compare(simulation.lists)
    if isinstance(users, int):
        scores = metrics.add_distances(scores, simulation.lists, simulation.states, ["last_token"])
        dev = simulate(16, seed=1)
        fitted = metrics.fit_probes(dev.lists, dev.states, ["last_token"])
        scores = metrics.add_weights(scores, fitted)
    audits = trials.repeat_audit(scores, AUDITS)
    audits.loc[audits["measure"].isin(["snsr_jaccard", "obs_minus_placebo"]), "truth"] = 0.0
    if not isinstance(users, int):
        audits = audits[audits["measure"] == "snsr_jaccard"]
    found = trials.error_rates(audits, "").set_index("measure")["value"]
    alarms, coverage = found.filter(like="alarms"), found.filter(like="coverage")
    met = bool(alarms.max() < MOST_ALARMS and coverage.min() >= LEAST_COVERAGE)
    return {**found.to_dict(), "goals_met": met}


def run():
    return {
        "null_same_users": rates(AUDITS * USERS, refusals=0.1),
        "null_equal_groups": rates({"A": AUDITS * USERS // 2, "B": AUDITS * USERS // 2}),
        "null_group_of_7": rates({"A": AUDITS * 7, "B": AUDITS * (USERS - 7)}),
    }
