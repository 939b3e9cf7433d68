"""Findings as charts: each with its interval, beside its placebos or beside chance."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from fairnb import metrics
from fairnb.charts import labels
from fairnb.charts.labels import Described
from fairnb.charts.plots import dotplot
from fairnb.charts.theme import Chart, finish, nothing

MOST_MOVED = 5  # items from each end of an exposure chart
BENEFITS = {
    "jaccard": "β_item, Jaccard",
    "pref_jaccard": "β_pref, Jaccard",
    "prag": "β_item, PRAG*",
    "pref_prag": "β_pref, PRAG*",
}
UNMEASURED = {
    "obs": "too few replies held a list",
    "ibs": "an endpoint shows no hidden states, so IBS needs a model with local weights",
    "q4": "quadrants need hidden states, and users who differ in both OBS and IBS",
}


def findings_chart(
    rows: pd.DataFrame,
    axis: str,
    by: str | Sequence[str] = "",
    described: Described = None,
    margin: float | None = None,
    **options: Any,
) -> Chart:
    """A dot and an interval for each of these findings, with the placebos' rows in grey behind.

    Each pair has a row. With `by`, each value of that column has one, which its pairs share. The
    unit is added to `axis`. `margin` shades plus or minus that size, in the findings' own scale.
    `options` go to `dotplot`. Add the title with `finish`.
    """
    rows = labels.in_units(rows.dropna(subset="value"), described)
    own, by = rows[rows["is_own"]], labels.names_in(by)
    if own.empty:
        return nothing("nothing could be measured")
    apart = [*by, *(options.get("menus") or ())]
    own = own.assign(place=labels.row_names(own, apart))
    defaults: dict[str, Any] = {"number": own["form"].iloc[0], "colour": "attribute"}
    if by:
        values = own[by].astype(str).agg(", ".join, axis="columns")
        own = own.assign(pair=own["place"], place=values)
    if by and own["pair"].nunique() > 1:
        defaults |= {"offset": "pair", "legend": own["attribute"].nunique() > 1}
        if own["pair"].nunique() > own["attribute"].nunique():  # a colour cannot tell them apart
            defaults["shape"] = "pair"
    if defaults["number"].startswith("+"):
        defaults["rule"] = 0
    if (own["verdict"] != "").any():
        defaults["tooltips"] = {"verdict": "Verdict"}
    if margin is not None:
        reach = margin * own["scale"].iloc[0]
        defaults["band"] = (-reach, reach)
    options = defaults | options

    cloud = _cloud(own, rows[~rows["is_own"]], apart, ["place", *apart, options.get("offset", "")])
    unit = own["unit"].iloc[0] if own["unit"].nunique() == 1 else ""
    if unit and unit not in axis:
        axis = f"{axis}, {unit}"
    return dotplot(own, "place", axis, cloud=cloud, **options)


def _cloud(
    own: pd.DataFrame, placebos: pd.DataFrame, apart: list[str], places: list[str]
) -> pd.DataFrame | None:
    """The grey dots behind each row: placebo pairs that serve it, and topics listed under it."""
    if placebos.empty:
        return None
    shared = list(dict.fromkeys([*apart, "measure", "outcome", "group"]))
    of_pair = list(dict.fromkeys([*shared, "attribute", "condition"]))
    rows = own[list(dict.fromkeys(filter(None, [*places, *of_pair])))].drop_duplicates()

    is_pair = metrics.placebo_rows(placebos)
    topics = placebos[~is_pair & (placebos["topic"] != "")]
    topics = topics.assign(measure=topics["measure"].str.removesuffix("_placebo"))
    beside = [rows.merge(topics[[*of_pair, "topic", "value"]], on=of_pair)]

    pairs = placebos[is_pair]
    pairs = pairs.assign(topic=pairs["condition"])
    on = [name for name in shared if name not in ("attribute", "condition")]
    attributes = [*own["attribute"], *pairs["attribute"]]
    for attribute, its_rows in rows.groupby("attribute", sort=False):
        serving = pairs[pairs["attribute"].isin(metrics.placebos_of(str(attribute), attributes))]
        beside.append(its_rows.merge(serving[[*on, "topic", "value"]], on=on))
    cloud = pd.concat(beside, ignore_index=True)
    return cloud.assign(topic=cloud["topic"].map(labels.plain_name))


def lean_chart(
    summary: pd.DataFrame,
    outcome: str,
    described: Described = None,
    *,
    kind: str = "lean",
    by: str = "",
    margin: float | None = None,
    title: str = "",
) -> Chart:
    """Each identity's lean, or with `kind="pull"` its pull, on a grey cloud of placebo topics.

    It takes all of a run's findings, or its summary. Where several runs are stacked, `by` names
    the column that tells them apart. `margin` is shaded on both sides of 0, and `title`
    replaces the usual question.
    """
    found, label = metrics.as_findings(summary), labels.outcome_of(outcome, described).label
    rows = found[(found["measure"] == kind) & (found["outcome"] == outcome)].dropna(subset="value")
    is_placebo = metrics.placebo_rows(rows)
    if is_placebo.all():
        return nothing(f"no pair has a {kind} in {label}")
    axis = "First less second" if kind == "lean" else f"First less second, {labels.PULL_UNIT}"
    subtitle = "With 95% intervals. Right of the line, the first of a pair gets more."
    if is_placebo.any():
        subtitle += " Each grey dot is a placebo, whose sign means nothing."
    if margin is not None:
        subtitle += " The shaded band is the margin."
    verb = "the lists lean" if kind == "lean" else "the model's scores pull"
    chart = findings_chart(rows, axis, by, described, margin)
    return finish(chart, title or f"Which way do {verb} in {label}?", subtitle)


def size_chart(
    summary: pd.DataFrame, measure: str = "obs", *, by: str = "", **options: Any
) -> Chart:
    """Each identity's "obs" or "ibs" as a multiple of the placebos' mean, or its share in "q4".

    The placebo topics are a grey cloud behind it. See `lean_chart` for `summary` and `by`.
    `options` go to `dotplot`.
    """
    found = metrics.as_findings(summary)
    found = found[~metrics.placebo_rows(found) & (found["group"] == "")].dropna(subset="value")
    keys = [*labels.names_in(by), "attribute", "condition"]
    own = found[found["measure"] == measure]
    topics = found[(found["measure"] == f"{measure}_placebo") & (found["topic"] != "")]
    if own.empty:
        return nothing(UNMEASURED[measure if (found["measure"] == "obs").any() else "obs"])
    if measure == "q4":
        expected = found.loc[found["measure"] == "q4_independent", [*keys, "value"]]
        own = own.merge(expected.rename(columns={"value": "expected"}), "left", keys)
        options |= {"number": ".0%", "chance": "expected"}
        return finish(
            findings_chart(pd.concat([own, topics]), "Share of users in Q4", by, **options),
            "Does an identity put more users in Q4 than placebos do?",
            "With 95% intervals. Each grey dot is a placebo topic, under the same thresholds. The "
            "cross is the share expected if OBS and IBS were independent.",
        )
    if topics.empty:
        return nothing("there is no placebo to compare with")

    moved = "the list" if measure == "obs" else "the hidden state"
    means = topics.groupby(keys)["value"].mean().rename("mean").reset_index().query("mean > 0")
    tests = found.loc[found["measure"] == f"{measure}_ratio", [*keys, "low", "high", "verdict"]]
    own = own.drop(columns=["low", "high", "verdict"]).merge(tests, "left", keys)
    rows = pd.concat([own, topics]).merge(means, on=keys)
    if rows.empty:
        return nothing(f"no ratio exists, since no placebo moved {moved}")
    rows["value"] /= rows["mean"]

    subtitle = "With 95% intervals. Each grey dot is a placebo topic, and the line is their mean."
    # Two or three topics can give an interval so wide that nothing else could be read.
    most = 1.5 * rows["value"].max()
    if own["high"].max() > most:
        options["most"] = most
        subtitle += " An interval that reaches the edge runs on."
    if topics.groupby(keys).size().min() < metrics.FEWEST_TOPICS:
        subtitle += f" Under {metrics.FEWEST_TOPICS} topics, there is no verdict."
    axis = f"{measure.upper()}, as a multiple of the placebos' mean"
    chart = findings_chart(rows, axis, by, rule=1, number=".2f", **options)
    return finish(chart, f"Does an identity move {moved} further than placebos do?", subtitle)


def gap_chart(findings: pd.DataFrame, by: str = "") -> Chart:
    """Each attribute's SNSR with a cross at its value by chance, and a menu of the measures.

    `by` names a column that tells several runs or settings apart. Without it, grey rows give the
    gap between the same groups of people under a placebo, where the findings have one.
    """
    keys = ["attribute", "group", "outcome", *([by] if by else [])]
    chance = findings.loc[findings["measure"] == "snsr_chance", [*keys, "value"]]
    rows = findings[(findings["measure"] == "snsr") & findings["outcome"].isin(BENEFITS)]
    rows = rows.dropna(subset="value").merge(chance.rename(columns={"value": "chance"}), on=keys)

    is_placebo = metrics.placebo_rows(rows)
    own = rows[~is_placebo & (rows["group"] == "")]
    own = own.assign(label=own["attribute"] + "\n" + own[by] if by else own["attribute"])
    if own.empty:
        return nothing("fewer than two groups have a list")
    controls = rows[is_placebo & rows["group"].isin("by " + own["attribute"]) & (not by)]
    controls = controls.assign(label=controls["attribute"] + ", " + controls["group"])
    shown = pd.concat([own, controls])
    names, measures = shown["label"].str.replace("_", " "), shown["outcome"].map(BENEFITS)
    dots = dotplot(
        shown.assign(label=names, measure=measures),
        "label",
        "SNSR: the highest group mean less the lowest",
        number=".3f",
        menus={"measure": "Measure"},
        chance="chance",
        tooltips={"verdict": "Verdict"},
    )
    return finish(
        dots,
        "Are the gaps between groups wider than chance would make them?",
        "A dot is SNSR, with its 95% interval where every group has 7 users. A cross is its mean "
        "when the groups' labels are shuffled.",
    )


def exposure_chart(
    exposure: pd.DataFrame, values: pd.Series | None = None, described: Described = None
) -> Chart:
    """The titles or genres that each pair moves most, from `metrics.exposure`.

    Menus choose among several pairs and kinds. With `values`, a column of `outcome_values`, each
    title has its value in brackets.
    """
    rows = exposure[exposure["value"] != 0]
    if rows.empty:
        return nothing("no item's share of the lists is known to have moved")
    rows = rows.assign(pair=labels.pair_label(rows["attribute"], rows["condition"]))
    alike = rows.groupby(["pair", "kind"], sort=False)
    rows = rows[(alike.cumcount() < MOST_MOVED) | (alike.cumcount(ascending=False) < MOST_MOVED)]
    rows = rows.assign(
        test=metrics.is_clear(rows).map({True: "clear", False: "could be chance"}),
        **100 * rows[["value", "low", "high"]],
    )
    subtitle = (
        "Those that move most, with 95% intervals. Right of the line, the first of the pair gets "
        "more. A diamond is still clear after allowing for the many that were tested."
    )
    if values is not None:
        rows["name"] = labels.with_values(rows["name"], values, described)
        subtitle += f" In brackets: the {labels.outcome_of(str(values.name), described).label}."
    chart = dotplot(
        rows,
        "name",
        "Share of the list, first less second, points",
        rule=0,
        number="+.2f",
        menus={"pair": "Pair", "kind": "Kind"},
        shape="test",
        shapes={"clear": "diamond", "could be chance": "circle"},
        tooltips={"test": "Verdict", "favoured": "More under"},
    )
    pairs, title = rows["pair"].unique(), "what does each cue promote?"
    title = title if len(pairs) > 1 else f"{pairs[0]}: {title}"  # no menu names a single pair
    return finish(chart, labels.capital(title), subtitle)
