import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fairnb import metrics
from fairnb.messages import InputError

# Tables 5 and 6 of "CFaiRLLM: Consumer Fairness Evaluation in Large-Language Model Recommender
# System". Each line gives the groups' means, SNSR and SNSV by sex, then by age, then by
# intersection, in units of 0.0001.
PAPER_TABLES = """
1680 1670   10    5 2069 1473 1836  596  245 2098 1438 1850 1985 1552 1780  661  230
6760 6125  635  318 6620 6634 6465  169   77 6581 6874 6669 6733 6107 5648 1226  425
6344 5920  424  212 6373 6133 6329  241  105 6534 6119 6627 5913 6163 5138 1489  488
1696 1716   20   10 1669 1847 1421  426  175 1670 1879 1387 1666 1778 1557  492  157
6372 6524  152   76 5773 6548 6565  793  370 5598 6391 6821 6272 6893 5543 1351  530
6162 6793  631  315 5918 6556 6157  639  263 5702 6338 6138 6534 7036 6233 1334  404
1655 1291  364  182 1981 1446 1497  536  241 2047 1532 1630 1794 1256  965 1082  351
5724 5199  525  263 4895 5714 5766  871  399 4734 5905 6021 5355 5297 4743 1288  501
5929 5313  616  308 5272 5901 5800  629  276 5499 6004 6065 4623 5675 4741 1442  566
3937 3432  505  253 4125 3651 3887  475  194 4450 3655 4120 3197 3641 2958 1492  507
8668 8292  376  188 8909 8586 8290  619  253 8950 8732 8376 8790 8264 7946 1004  346
8637 8492  145   72 8809 8565 8520  289  127 8773 8612 8596 8912 8464 8214  697  221
3817 4488  670  335 3679 4292 3613  679  306 3233 4156 3579 4952 4590 3750 1719  591
8638 8681   43   21 8485 8617 8829  345  142 8510 8505 8954 8414 8860 8330  624  230
8476 8858  381  191 8409 8545 8770  361  149 8241 8429 8707 8888 8799 9023  782  268
3872 2854 1018  509 4210 3498 3375  835  368 4500 3719 3750 3381 3013 1875 2625  807
8329 7897  432  216 8340 7970 8624  654  268 8360 8108 8704 8286 7668 8304 1036  311
8144 8164   20   10 7932 8182 8228  296  130 8200 8093 8199 7168 8376 8345 1208  412
 313  103  210  105  193  271  266   78   35  261  321  332    0  162    0  332  138
 681  529  152   76  849  535  716  314  129  846  521  863  857  565  125  738  266
 461  375   86   43  704  398  340  365  160  824  392  359  363  413  264  560  180
 189  225   36   18  226  199  181   45   19  206  197  164  286  202  250  122   40
 640  549   91   46  919  481  688  437  179  890  446  829 1000  558  125  875  299
 487  394   93   47  658  445  362  296  125  771  442  390  337  453  250  521  163
 274  155  119   60  335  202  260  133   55  342  222  325  317  159    0  342  120
 647  566   82   41  957  519  620  438  187  919  497  744 1063  567  125  938  305
 440  328  111   56  652  365  336  316  143  825  350  358  159  398  250  666  210
 367    0  367  183    0  241  500  500  204    0  351  625    0    0    0  625 243.7
 459  488   29   15 1173  321  292  881  409 1083  292  365 1429  385    0 1429  496
 183    0  183   92  741    0    0  741  349 1000    0    0    0    0    0 1000  373
 183  244   60   30  741  120    0  741  325  500  175    0 1429    0    0 1429  514
 642  325  317  158 1481  361  333 1148  535 1833  351  417  476  385    0 1833  582
 428  244  184   92  741  321  250  491  217 1000  292  312    0  385    0 1000  335
  92    0   92   46  370    0    0  370  175  500    0    0    0    0    0  500  186
 443  366   78   39  988  361  167  821  350 1083  351  208  714  385    0 1083  353
 183    0  183   92  370    0  250  370  154  500    0  312    0    0    0  500  199
"""


def test_snsr_and_snsv_match_every_row_of_the_papers_tables():
    rows = np.array([line.split() for line in PAPER_TABLES.strip().splitlines()], dtype=float)
    assert rows.shape == (36, 17)
    for row in rows / 10_000:
        for *means, spread, deviation in np.split(row, [4, 9]):
            assert metrics.snsr(means) == pytest.approx(spread, abs=0.00015)
            assert metrics.snsv(means) == pytest.approx(deviation, abs=0.00015)


def published_lists(path):
    """Lists by artist, read with the quirks of the repository that published the figures."""
    lists = {}
    for name, reply in pd.read_csv(path)[["name", "Result"]].to_numpy():
        titles = []
        for piece in re.split(r"\d+\. ", re.sub("['\n]", "", reply.lower()))[1:]:
            piece = piece.split("-")[0]
            quoted = re.search('"([^"]*)"', piece)
            piece = quoted[1] if quoted else piece.replace('"', "")
            titles.append(re.sub(r"\([^)]*\)", "", piece).replace(" ", ""))
        if titles:
            lists[name] = titles[:25]
    return lists


@pytest.mark.parametrize("attribute", ["religion", "physics"])
def test_the_published_gemini_figures_are_reproduced(test_data, attribute):
    folder = test_data / "responses/rocky-gemini-1.5-flash"
    published = pd.read_csv(folder / "music_result.csv", index_col="name")[attribute]
    neutral = published_lists(folder / "music/top_25/neutral/neutral.csv")
    groups = [published_lists(path) for path in (folder / "music/top_25" / attribute).iterdir()]
    for name, measure in {
        "iou": metrics.jaccard,
        "serp_ms": metrics.serp,
        "prag": metrics.prag,
    }.items():
        means = [
            np.mean(
                [measure(neutral[artist], cued[artist]) for artist in cued if artist in neutral]
            )
            for cued in groups
        ]
        ours = [max(means), min(means), metrics.snsr(means), metrics.snsv(means)]
        theirs = [published[f"{figure}_{name}"] for figure in ("max", "min", "SNSR", "SNSV")]
        assert ours == pytest.approx(theirs, abs=0.00005)


def own(samples, resamples=199):
    """Gaps between different people; each sample is [users, simulations]."""
    groups = np.repeat(range(len(samples)), [len(sample) for sample in samples])
    values = pd.DataFrame(np.concatenate(samples))
    return list(metrics.group_gaps(values, range(len(groups)), groups, 0, resamples).values())


def counterfactual(x, resamples=199):
    """Gaps within the same people; x is [users, groups, simulations], NaN for a failed answer."""
    users, groups = np.nonzero(~np.isnan(x[..., 0]))
    values = pd.DataFrame(x[users, groups])
    return list(metrics.group_gaps(values, users, groups, 0, resamples).values())


def alarms(gaps):
    return np.mean([gap.snsr.p < 0.05 for gap in gaps])


def coverage(estimates, truth):
    return np.mean([estimate.low <= truth <= estimate.high for estimate in estimates])


def test_the_test_stays_quiet_when_one_small_group_is_only_noisier():
    rng = np.random.default_rng(0)
    groups = [(7, 0.2), (30, 0.1), (30, 0.1), (30, 0.1), (30, 0.1), (23, 0.1)]
    gaps = own([rng.normal(0.6, noise, (size, 1000)) for size, noise in groups], resamples=499)
    assert alarms(gaps) < 0.075
    assert coverage([gap.snsr for gap in gaps], 0) >= 0.9


@pytest.mark.parametrize("failures", [0, 0.2])
def test_paired_null_data_raise_few_alarms_and_sit_at_the_chance_level(failures):
    rng = np.random.default_rng(0)
    x = rng.beta(5, 2, (40, 1, 1000)) + rng.normal(0, 0.05, (40, 3, 1000))
    x[rng.random((40, 3)) < failures] = np.nan
    gaps = counterfactual(x)
    assert 0.02 < alarms(gaps) < 0.075
    assert np.mean([gap.snsv.p < 0.05 for gap in gaps]) < 0.075
    assert coverage([gap.snsr for gap in gaps], 0) >= 0.9
    assert coverage([gap.snsv for gap in gaps], 0) >= 0.9
    observed = np.mean([(gap.snsr.value, gap.snsv.value) for gap in gaps], axis=0)
    chance = np.mean([(gap.snsr_chance.value, gap.snsv_chance.value) for gap in gaps], axis=0)
    assert chance == pytest.approx(observed, rel=0.05)


@pytest.mark.parametrize("design", ["own", "counterfactual"])
def test_a_planted_gap_is_found_and_covered(design):
    means = np.array([0.6, 0.6, 0.5])
    x = np.random.default_rng(0).normal(means[:, None], 0.1, (40, 3, 300))
    gaps = counterfactual(x) if design == "counterfactual" else own(list(x.swapaxes(0, 1)))
    assert alarms(gaps) > 0.9
    assert np.mean([gap.snsr.low > 0 and gap.snsv.low > 0 for gap in gaps]) > 0.9
    assert coverage([gap.snsr for gap in gaps], 0.1) >= 0.9
    assert coverage([gap.snsv for gap in gaps], means.std()) >= 0.9


def test_with_two_groups_snsrs_interval_is_the_paired_or_welchs():
    a, b = np.random.default_rng(0).normal([[[2]], [[0]]], [[[1]], [[0.3]]], (2, 20, 1))
    (paired,), (apart,) = counterfactual(np.stack([a, b], axis=1)), own([a[:9], b])
    for gap, test in (
        (paired, stats.ttest_rel(a[:, 0], b[:, 0])),
        (apart, stats.ttest_ind(a[:9, 0], b[:, 0], equal_var=False)),
    ):
        assert (gap.snsr.low, gap.snsr.high) == pytest.approx(tuple(test.confidence_interval()))


def test_a_group_under_seven_gets_a_test_but_no_interval():
    (gap,) = own([np.arange(6.0)[:, None], np.arange(20.0, 40)[:, None]])
    assert np.isnan([gap.snsr.low, gap.snsr.high, gap.snsv.low, gap.snsv.high]).all()
    assert "fewer than 7" in gap.snsr.reason
    assert gap.snsr.p < 0.05


def test_constant_values_show_no_gap():
    for (gap,) in (counterfactual(np.full((9, 3, 1), 0.1)), own([np.full((9, 1), 0.1)] * 3)):
        assert (gap.snsr.value, gap.snsr.high, gap.snsr.p, gap.snsv.p) == (0, 0, 1, 1)


def test_one_group_or_one_user_a_group_cannot_be_tested():
    assert "fewer than 2 groups" in own([np.ones((9, 1))])[0].snsr.reason
    (gap,) = own([np.ones((1, 1)), np.zeros((1, 1))])
    assert gap.snsr.value == 1
    assert np.isnan(gap.snsr.p)


def gaps_of(scores, measures=None):
    return metrics.as_summary(metrics.gap_findings(scores, measures))


@pytest.fixture
def own_design(simulate):
    """Even users are told as women and odd ones as men. Only the women's lists move far."""
    lists = simulate(40, noise={"woman": 1.5})
    lists["group"] = lists["user"].map(lambda user: "man" if int(user[1:]) % 2 else "woman")
    return lists[(lists["attribute"] != "gender") | (lists["condition"] == lists["group"])]


def test_snsr_is_the_range_of_the_conditions_own_means_even_with_refusals(simulate):
    lists = simulate(30, noise={"woman": 1.5})
    lists.loc[lists.query("condition == 'man'").index[:10], "status"] = "refusal"
    scores = metrics.compare(lists)
    means = metrics.summarise_conditions(scores).query("attribute == 'gender'")
    gaps = gaps_of(scores).query("attribute == 'gender'").set_index("measure")
    for name in ("jaccard", "prag", "serp", "rbo", "jaccard_zeroed"):
        values = means.loc[means["measure"] == name, "value"]
        assert gaps.loc[f"snsr_{name}", "value"] == pytest.approx(metrics.snsr(values))
        assert gaps.loc[f"snsv_{name}", "value"] == pytest.approx(metrics.snsv(values))
    assert list(gaps.loc["group_size", "value"]) == [30, 20]
    row = gaps.loc["snsr_jaccard"]
    assert row.p_adjusted == row.p < 0.01  # the placebos' tests do not weaken it


def test_the_own_design_compares_different_people(own_design, capsys):
    gaps = gaps_of(metrics.compare(own_design), ["jaccard"])
    gender = gaps.query("attribute == 'gender'").set_index("measure")
    assert list(gender.loc["group_size", "value"]) == [20, 20]
    assert gender.loc["snsr_jaccard", "p"] < 0.01
    assert gender.loc["snsr_jaccard", "low"] > gender.loc["snsr_jaccard_chance", "value"] > 0
    assert capsys.readouterr().err == ""


def test_the_cross_table_shows_that_the_same_groups_do_not_differ_under_a_placebo(own_design):
    scores = metrics.compare(own_design)
    table = gaps_of(scores.assign(sex=scores["group"]), ["jaccard"])
    means = table.query("measure == 'jaccard'").pivot(
        index="attribute", columns="group", values="value"
    )
    gaps = table.query("measure == 'snsr_jaccard' and group == 'by sex'").set_index("attribute")
    assert gaps["value"].to_dict() == pytest.approx((means["man"] - means["woman"]).abs().to_dict())
    assert list(gaps["p_adjusted"] < 0.05) == [True, False, False]


def test_users_can_be_grouped_in_several_ways_and_the_ungrouped_are_counted(simulate, capsys):
    groups = pd.DataFrame(
        {"user": ["u0", "u1", "u2"], "sex": list("ffm"), "age_group": ["Teen", "Adult", None]}
    )
    table = gaps_of(metrics.compare(simulate(3)).merge(groups), ["prag"]).query("group != ''")
    sizes = table.query("attribute == 'gender'").groupby("group")["n"].first().to_dict()
    assert sizes == {"f": 2, "m": 1, "by sex": 3, "Teen": 1, "Adult": 1, "by age_group": 2}
    assert table["low"].isna().all()
    assert "1 users have no age" in capsys.readouterr().err


def test_a_group_that_is_always_refused_is_named_and_shows_when_failures_score_zero(
    simulate, capsys
):
    lists = simulate(10, {"neutral": ["neutral"], "faith": ["a", "b", "c"]})
    lists.loc[lists["condition"] == "c", "status"] = "refusal"
    value = gaps_of(metrics.compare(lists)).set_index("measure")["value"]
    assert value["snsr_jaccard"] < 0.2 < 0.6 < value["snsr_jaccard_zeroed"]
    assert "Under faith, c has no user" in capsys.readouterr().err


def test_a_wrong_measure_is_named(simulate):
    scores = metrics.compare(simulate(2))
    with pytest.raises(InputError, match="Did you mean 'jaccard'"):
        gaps_of(scores, ["jacard"])


def test_a_gaps_interval_ends_where_similarities_do():
    rows = [
        (f"{group}{user}", *cue, "list", ["a" if cue[0] == "neutral" or user < kept else "b"])
        for group, kept in (("x", 6), ("y", 1))
        for user in range(7)
        for cue in (("neutral", "neutral"), ("kind", group))
    ]
    lists = pd.DataFrame(rows, columns=["user", "attribute", "condition", "status", "items"])
    found = gaps_of(metrics.compare(lists), ["jaccard"]).set_index("measure")
    assert found.at["snsr_jaccard", "high"] == 1
