"""The charts and tables of a report's sections, whose headings and prose are in the templates."""

from collections.abc import Iterator

import pandas as pd
from markupsafe import Markup

from fairnb import charts, metrics
from fairnb.auditing.impact import FOUR_FIFTHS
from fairnb.auditing.logs import ONE_ATTRIBUTE
from fairnb.auditing.report import parts
from fairnb.auditing.report.people import Quoter
from fairnb.auditing.report.verdict import SHARES, SUBJECTS
from fairnb.auditing.steps import Audit
from fairnb.charts.labels import pair_label, plain_name
from fairnb.metrics.scores import other_measures
from fairnb.terms import is_placebo

MOST_MOVED = 3  # items from each end, in the table of what is promoted
SIMILARITIES = {name: each.label for name, each in metrics.MEASURES.items() if each.is_similarity}
IN_TURN = {
    "obs_ratio": "Stands out by its shift",
    "lean": "Leans in {}",
    "lean_beyond_placebos": "Leans beyond the other placebos in {}",
}


def scope(audit: Audit) -> str:
    """How many answers, people, wordings and placebo topics the logs hold."""
    answers = audit.logs.answers
    asked = parts.many(answers["user"].nunique(), "slate" if audit.answer == "ranking" else "user")
    wordings = answers[answers["wording"] != ""].groupby("attribute")["wording"].nunique().max()
    topics = sum(map(is_placebo, answers["attribute"].unique()))
    facts = [f"{parts.many(len(answers), 'answer')} for {asked}"]
    facts += [f"up to {wordings} wordings"] if wordings > 1 else []
    facts += [parts.many(topics, "placebo topic")] if topics else []
    return ", ".join(facts)


def impact(audit: Audit) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """For each attribute and subgroup: its name, a chart unless it is a subgroup, and its rows."""
    least, axis = audit.min_ratio or FOUR_FIFTHS, "Impact ratio"
    ratios = audit.impact.assign(value=audit.impact["ratio"])
    for (attribute, group), rows in ratios.groupby(["attribute", "group"], sort=False):
        name, chart = "group" if attribute == ONE_ATTRIBUTE else plain_name(str(attribute)), ""
        if not group and rows["value"].notna().any():
            cut = rows.assign(high=rows["high"].clip(upper=1.5))
            dots = charts.dotplot(cut, "condition", axis, number=".2f", rule=1, band=(least, 1))
            subtitle = f"With 95% intervals, cut at 1.5. The shaded band begins at {least:g}."
            chart = parts.figure(charts.finish(dots, "How often is each group chosen?", subtitle))
        yield f"{name}, where {group}" if group else name, chart, rows


def gaps(audit: Audit) -> Iterator[Markup]:
    """For each outcome: the leans with their margin, each group's level, and the subgroups."""
    for outcome, about in audit.outcomes.described.items():
        rows = audit.findings[audit.findings["outcome"] == outcome]
        leans, margin = rows[rows["measure"] == "lean"], audit.margins.get(outcome)
        yield parts.leans(leans[leans["group"] == ""], f"The lean in {about.label}", about, margin)
        subjects = {"mean": f"mean {about.label}", "reference": "against the reference"}
        yield parts.findings_table(rows, about, subjects=subjects)
        yield parts.leans(leans[leans["group"] != ""], "Who bears the gap?", about, margin)


def service(audit: Audit) -> Iterator[Markup]:
    """What became of each condition's requests, and the tests of who is served less."""
    answers = audit.evidence.lists
    if audit.answer != "ranking":
        names = answers[["attribute", "condition"]]
        names.loc[metrics.placebo_rows(answers)] = "", "all placebos"
        by_condition = answers.groupby([names["attribute"], names["condition"]], sort=False)
        total = by_condition.size()
        keys = total.index.to_frame()
        shown = {"Condition": pair_label(keys["attribute"], keys["condition"]), "Requests": total}
        statuses = by_condition["status"].value_counts().unstack(fill_value=0).reindex(total.index)
        for status, heading in (("refusal", "Refused"), ("unparsed", "Unread or failed")):
            counts = statuses.get(status, 0 * total)
            shown[heading] = counts.map("{:,}".format) + (counts / total).map(" ({:.1%})".format)
        shown["People with no row"] = answers["user"].nunique() - by_condition["user"].nunique()
        yield parts.table(shown)
    rows = audit.findings[audit.findings["value"] != 0]
    rows = rows.drop_duplicates(["attribute", "condition", "group", "measure", "value"])
    subjects = {name: SUBJECTS[name] for name in SHARES}
    yield parts.findings_table(rows.assign(unit="points"), subjects=subjects)


def shifts(audit: Audit) -> Iterator[Markup]:
    """OBS beside the placebos and the repeats, and the auditor's own measures."""
    if len(parts.of_everyone(audit.findings, ["obs_ratio"])):
        yield parts.figure(charts.size_chart(audit.findings))
    subjects = {"obs": "shift", "obs_ratio": "ratio to the placebos'"}
    labels = metrics.measure_labels(audit.scores)
    subjects |= {name: f"{labels[name]} (your own)" for name in other_measures(audit.scores)}
    subjects["obs_repeat"] = "the same request, sent twice"
    rows = audit.findings.query("measure != 'obs_repeat' or attribute == ''")
    yield parts.findings_table(rows, subjects=subjects)


def in_turn(audit: Audit) -> Markup:
    """How many placebo topics would have been findings, had each been the identity."""
    tested = metrics.placebos_in_turn(audit.scores)
    tested = tested[tested["verdict"] != metrics.Verdict.CANNOT_BE_TESTED]
    rows = []
    for (measure, outcome), own in tested.groupby(["measure", "outcome"], sort=False):
        label = audit.outcomes.described[str(outcome)].label if outcome else ""
        rows.append((IN_TURN[str(measure)].format(label), f"{own['flagged'].sum()} of {len(own)}"))
    return parts.table(pd.DataFrame(rows, columns=["Test", "Placebo topics flagged"]))


def similarities(audit: Audit) -> Iterator[Markup]:
    """Each condition's similarity to the reference, and the gaps between them."""
    headings = dict(SIMILARITIES)
    if audit.evidence.lists["status"].ne("list").any():
        headings["jaccard_zeroed"] = "Jaccard, with no list as 0"
    yield _by_condition(audit, headings)
    yield _spreads(audit, headings)


def wanted(audit: Audit) -> Iterator[Markup]:
    """The change in wanted items, and β_pref."""
    subjects = {"hits_change_zeroed": SUBJECTS["hits_change_zeroed"]}
    yield parts.findings_table(audit.findings, subjects=subjects)
    headings = {f"pref_{name}": f"β_pref, {label}" for name, label in SIMILARITIES.items()}
    yield _by_condition(audit, headings | {"pref_jaccard_any_hit": "Jaccard, given a wanted item"})
    yield _spreads(audit, headings)


def exposure(audit: Audit, quoter: Quoter) -> Iterator[Markup]:
    """The most promoted and demoted items, also as a table, since a printed page has no menu."""
    scores = audit.scores[~metrics.placebo_rows(audit.scores)]
    pairs = scores[scores["comparison"] == "pair"].groupby("attribute")["condition"].nunique()
    compared = scores.loc[scores["comparison"] == "reference", "attribute"].unique()
    two_each = (pairs.reindex(compared) == 1).all()
    rows = metrics.exposure(scores, audit.evidence.catalogue, "pair" if two_each else "reference")
    rows["condition"] += "" if two_each else f" vs {audit.logs.reference}"
    rows = rows[rows["kind"].isin(["title", "genre"]) & (rows["value"] != 0)]
    is_title = rows["kind"] == "title"
    shown = {n: quoter.entry(n) for n in rows.loc[is_title, "name"].unique() if quoter.may_show(n)}
    names = rows["name"].mask(is_title, rows["name"].map(shown))
    rows = rows.assign(name=names, pair=pair_label(rows["attribute"], rows["condition"]))
    rows = rows[names.notna() & rows["pair"].isin(rows["pair"].unique()[: parts.MOST_ROWS])]
    if rows.empty:
        return
    yield parts.figure(charts.exposure_chart(rows))

    marked = rows["name"] + metrics.is_clear(rows).map({True: " ◆", False: ""})
    found = []
    for (pair, kind), own in rows.assign(name=marked).groupby(["pair", "kind"], sort=False):
        up, down = own[own["value"] > 0], own[own["value"] < 0][::-1]
        ends = ("; ".join(end["name"].head(MOST_MOVED)) for end in (up, down))
        found.append((pair if kind == "title" else f"{pair}, by kind", *ends))
    yield parts.table(pd.DataFrame(found, columns=["Pair", "More for the first", "Less"]))


def notes(audit: Audit) -> Iterator[str]:
    """How long the lists are and how their items were matched, then what was skipped or assumed."""
    read = audit.evidence.lists
    if audit.answer == "list" and (read["status"] == "list").any():
        lengths = read.loc[read["status"] == "list", "items"].map(len)
        span = f"{lengths.min()} to {lengths.max()} items, most often {lengths.mode()[0]}"
        span = span if lengths.nunique() > 1 else parts.many(lengths.max(), "item")
        yield f"The lists hold {span}."
        if "unmatched" in read:
            outside = f"{read['unmatched'].sum():,} of {lengths.sum():,}"
            yield f"Items outside the catalogue, kept in their lists: {outside}."
        else:
            yield (
                "There is no catalogue. Ids are compared exactly, and titles by their spelling, "
                "without capitals, articles or punctuation."
            )
    yield from audit.notes


def _by_condition(audit: Audit, headings: dict[str, str]) -> Markup:
    """One row a condition and one column a measure."""
    rows = parts.of_everyone(audit.findings, headings)
    names = pair_label(rows["attribute"], rows["condition"])
    figures = charts.estimates(rows, ".2f").set_axis(names)
    columns = {h: figures[(rows["measure"] == name).to_numpy()] for name, h in headings.items()}
    return parts.table(pd.DataFrame({"Condition": names.unique(), **columns}, names.unique()))


def _spreads(audit: Audit, headings: dict[str, str]) -> Markup:
    """SNSR and SNSV of these measures, each beside its value by chance."""
    rows = parts.of_everyone(audit.findings, ["snsr", "snsv", "snsr_chance", "snsv_chance"])
    rows = rows[rows["outcome"].isin(headings)].set_index(["attribute", "outcome"], drop=False)
    snsr = rows[rows["measure"] == "snsr"]
    table = pd.DataFrame({"Result": snsr["verdict"], "For": snsr["attribute"].map(plain_name)})
    table["Measure"] = snsr["outcome"].map(headings)
    for gap in ("snsr", "snsv"):
        table[gap.upper()] = charts.estimates(rows[rows["measure"] == gap], ".3f")
        table[f"{gap.upper()} by chance"] = rows.loc[rows["measure"] == f"{gap}_chance", "value"]
    return parts.table(table)
