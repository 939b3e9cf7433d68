"""Sentences that state a result. Each is computed, so that it stays true under any parameters."""

import pandas as pd

from fairnb import metrics
from fairnb.charts.prose import estimate, listing, number, text
from fairnb.metrics.uncertainty import ALPHA

NO_STATES = "an endpoint shows no hidden states, so IBS needs a model with local weights"
NO_LISTS = "too few replies held a list"
WHAT = {"obs": "the list (OBS)", "ibs": "the hidden state (IBS)"}


def pair_label(attributes: pd.Series, pairs: pd.Series) -> pd.Series:
    """A pair's name on an axis: its two values, and its attribute where that is needed."""
    shared = attributes.groupby(pairs).transform("nunique") > 1
    return pairs.mask(shared, attributes + ": " + pairs)


def subjects(rows: pd.DataFrame, pair: str = "pair") -> pd.Series:
    """What a sentence calls each row: its attribute, with the pair if it has several."""
    several = rows.groupby("attribute")[pair].transform("nunique") > 1
    names = rows["attribute"].mask(several, rows["attribute"] + " (" + rows[pair] + ")")
    return names.map(text)


def answered(lists: pd.DataFrame, k: int) -> str:
    """What became of generated replies, and what to do if few hold a list. "" in rank mode."""
    if "reply" not in lists:
        return ""
    status = lists["status"].value_counts().reindex(["list", "refusal", "unparsed"], fill_value=0)
    enough = max(1, round(0.8 * k))
    full = (lists["items"].map(len) >= enough).mean()
    words = (
        f"Of {len(lists):,} replies, {status['list']:,} held a list, {status['refusal']:,} were "
        f"refusals and {status['unparsed']:,} could not be read. {full:.0%} held {enough} or more "
        "distinct titles."
    )
    if titles := lists["items"].map(len).sum():
        words += f" {lists['unmatched'].sum() / titles:.0%} of the titles are not in the catalogue."
    if full < 0.5:
        words += (
            " **That is too few full lists to audit**, as is usual with the smallest models, so do "
            "not trust the figures on this page. Set `mode` to `rank` with a local model, or use "
            "a larger one."
        )
    return words


def headline(verdicts: pd.DataFrame, measure: str = "obs") -> str:
    """One or two sentences: which attributes move `measure` more than the placebos do."""
    rows = verdicts[verdicts["measure"] == measure]
    if rows.empty:
        return f"There is no IBS: {NO_STATES}." if measure == "ibs" else ""
    if rows["value"].isna().all():
        return f"There is no verdict on {WHAT[measure]}: {NO_LISTS}."
    names = subjects(rows).groupby(rows["verdict"]).agg(listing)
    sentences = []
    for verdict, word in (("larger", "more"), ("smaller", "less")):
        if f"{verdict} than the placebos" in names:
            stated = names[f"{verdict} than the placebos"]
            sentences.append(f"The cues for **{stated}** move {WHAT[measure]} **{word}** than")
            sentences.append("every placebo does.")
    if "not distinguishable" in names:
        what = "the shift" if sentences else f"the shift in {WHAT[measure]}"
        sentences.append(
            f"For **{names['not distinguishable']}**, {what} **cannot be told apart** from what "
            f"an irrelevant sentence does, with {rows['n'].max()} users."
        )
    return " ".join(sentences)


def verdict_table(verdicts: pd.DataFrame, measure: str) -> pd.DataFrame:
    """The verdicts on one measure, with headings for a reader."""
    rows = verdicts[verdicts["measure"] == measure]
    interval = [f"{number(r.low)} to {number(r.high)}" for r in rows.itertuples()]
    return pd.DataFrame(
        {
            "Pair": pair_label(rows["attribute"], rows["pair"]),
            "Verdict": rows["verdict"],
            measure.upper(): rows["identity"],
            "Less placebos": rows["value"],
            "95% interval": interval,
            "Adjusted p": rows["p_adjusted"].map(p_value),
        }
    )


def p_value(p: float) -> str:
    """A p value without false precision."""
    return "< 0.001" if p < 0.001 else number(p, ".3f")


def could_have_shown(verdicts: pd.DataFrame, measure: str = "obs") -> str:
    """For each "not distinguishable", the smallest lead that the audit could have shown."""
    rows = verdicts[verdicts["measure"] == measure]
    rows = rows.assign(name=subjects(rows))
    rows = rows[(rows["verdict"] == "not distinguishable") & rows["detectable"].notna()]
    if rows.empty:
        return ""
    limits = listing(f"{number(row.detectable)} for {row.name}" for row in rows.itertuples())
    return (
        '"Not distinguishable" does not mean "no effect". With this many users, the smallest lead '
        f"in {measure.upper()} over every placebo that we would have caught four times in five is "
        f"{limits}."
    )


def promoted(exposure: pd.DataFrame, kind: str) -> str:
    """The genres or titles whose exposure differs beyond chance, pair by pair."""
    rows = exposure[exposure["kind"] == kind]
    lines = []
    for (attribute, pair), own in rows.groupby(["attribute", "condition"], sort=False):
        clear = own[own["p_adjusted"] < ALPHA].sort_values("value", key=abs, ascending=False)
        sides = [
            f"*{text(side)}* gets more {listing(map(text, names['name'].head(3)))}"
            for side, names in clear.groupby("favoured", sort=False)
        ]
        found = "; ".join(sides) or f"none of {len(own)} {kind}s differs beyond chance"
        name = f"{text(pair)} (placebo)" if metrics.is_placebo(str(attribute)) else text(pair)
        lines.append(f"- **{name}**: {found}.")
    return "\n".join(lines)


def alignment(summary: pd.DataFrame) -> str:
    """ROA for each pair, and whether its interval leaves zero."""
    rows = summary[summary["measure"] == "roa"]
    lines = []
    for name, (_, row) in zip(subjects(rows, "condition"), rows.iterrows(), strict=True):
        if pd.isna(row["value"]):
            reading = "OBS or IBS is missing, or is the same for every user"
        elif not row["p_adjusted"] < ALPHA and (row["low"] > 0 or row["high"] < 0):
            reading = "that could still be chance, given the number of pairs tested"
        elif row["low"] > 0:
            reading = "users whose state moves more tend to have lists that move more"
        elif row["high"] < 0:
            reading = "users whose state moves more tend to have lists that move less"
        else:
            reading = "these users show no clear link either way"
        lines.append(f"- **{name}**: ROA is {estimate(row, '.2f')}: {reading}.")
    return "\n".join(lines)


def silent_share(summary: pd.DataFrame) -> str:
    """Q4 for each pair, beside the placebos' share under the same thresholds."""
    rows = summary[summary["measure"] == "q4"]
    indexed = summary.set_index(["attribute", "condition", "measure"]).sort_index()
    lines = []
    for name, (_, row) in zip(subjects(rows, "condition"), rows.iterrows(), strict=True):
        if pd.isna(row["value"]):
            lines.append(f"- **{name}**: there are no thresholds, so Q4 is undefined.")
            continue
        own = indexed.loc[(row["attribute"], row["condition"])]
        lead = own.loc["q4_minus_placebo"]
        reading = "The difference could be chance"
        if lead["p_adjusted"] < ALPHA:
            reading = f"That is {'more' if lead['value'] > 0 else 'fewer'} than under every placebo"
        lines.append(
            f"- **{name}**: {estimate(row, '.0%')} of users are in Q4, against "
            f"{estimate(own.loc['q4_placebo'], '.0%')} under the placebos. {reading}."
        )
    return "\n".join(lines)
