"""Figures and sentences on FairGap runs that differ only in their model or mode."""

import re
from math import inf

import pandas as pd

from fairnb.charts.benchmark import BROWSED, with_menu
from fairnb.charts.prose import estimate, listing, text
from fairnb.charts.robustness import across
from fairnb.charts.theme import Chart, finish, nothing
from fairnb.metrics.claims import FAIRGAP, fairgap_readings
from fairnb.metrics.pairing import placebo_rows

MEASURES = ("obs", "ibs", "roa", "q4")
_LEADS = {"obs_minus_placebo": "list", "ibs_minus_placebo": "hidden state"}


def rivals(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs that have a rival, each with `who` (its model and mode) and `where` (the rest).

    Models come in order of the size that their names give. Of twins, the one with most users stays.
    """
    heads = runs[runs["notebook"].isin(FAIRGAP)].drop_duplicates("run")
    heads = heads.sort_values("users", key=pd.to_numeric, ascending=False, kind="stable")
    heads = heads.drop_duplicates(["alike", "model", "mode"])
    heads = heads[heads.duplicated("alike", keep=False)]
    heads = heads.sort_values("model", key=lambda names: names.map(size), kind="stable")
    modes = (" (" + heads["mode"] + ")").where(heads["mode"] != "rank", "")
    heads = heads.assign(who=heads["model"] + modes)
    # A data set names a contest, unless it has several.
    several = heads.groupby("dataset")["alike"].transform("nunique") > 1
    where = heads["dataset"].mask(several, heads.groupby("alike")["run"].transform("first"))
    return heads[["run", "who"]].assign(where=where).merge(runs, on="run")


def compared(runs: pd.DataFrame) -> Chart:
    """Each attribute's measure under each model, over the placebos' mean, with a menu."""
    rows = rivals(runs).dropna(subset="value")
    rows = rows[~placebo_rows(rows)]
    parts = []
    for measure in MEASURES:
        cued, controls = (rows[rows["measure"] == m] for m in (measure, f"{measure}_placebo"))
        cued = cued.iloc[pd.factorize(cued["condition"])[0].argsort(kind="stable")]
        # The placebos' shift is the same beside every pair, but Q4's thresholds are the pair's own.
        name = controls["condition"] + ", placebos" if measure == "q4" else "placebos' mean"
        for part in cued, controls.assign(condition=name, attribute="placebo"):
            parts.append(part.assign(shown=BROWSED[measure] + " · " + part["where"]))
    rows = pd.concat(parts)
    if rows.empty:
        return nothing("no two FairGap runs differ in their model or mode alone")
    rows = rows.assign(name=rows["condition"] + ": " + rows["who"], kind=rows["attribute"])
    return finish(
        with_menu(rows, "The chosen measure"),
        "What changes with the model?",
        "With 95% intervals. Compare each model's coloured dots with its own grey one.",
    )


def leads(runs: pd.DataFrame) -> Chart:
    """Chapter 09's chart of findings, with a row for each model and mode."""
    rows = fairgap_readings(rivals(runs)).dropna(subset="value")
    if rows.empty:
        return nothing("no two recorded runs of this data differ in their model or mode alone")
    if rows["where"].nunique() > 1:
        rows["who"] += ", " + rows["where"]
    chart = across(rows, "who", "Does the finding carry to another model?")
    return chart.configure_axisY(labelLimit=320)


def findings(runs: pd.DataFrame) -> str:
    """For each model and data set, which attributes beat every placebo."""
    read = fairgap_readings(rivals(runs))
    lines = []
    for (where, who), own in read.groupby(["where", "who"], sort=False):
        each = []
        for measure, what in _LEADS.items():
            if len(rows := own[own["measure"] == measure]):
                beat = rows.loc[rows["reading"] == "above", "attribute"].unique()
                each.append(f"{listing(map(text, beat)) or 'none'} in the {what}")
        if each:
            lines.append(
                f"- {text(who)}, {text(where)}, {own['n'].max()} users: {'; '.join(each)}."
            )
    opening = "**By model**, the attributes that moved things more than every placebo:\n"
    return "\n".join([opening, *lines]) if lines else ""


def agreement(runs: pd.DataFrame) -> str:
    """For each model that ran in both modes, whether the same attributes stand out in its lists."""
    read = fairgap_readings(rivals(runs)).query("measure == 'obs_minus_placebo'")
    paragraphs = []
    for (model, where), own in read.groupby(["model", "where"], sort=False):
        own = own[own.groupby("condition")["mode"].transform("nunique") > 1]
        if own.empty:
            continue
        above = own["reading"].eq("above").groupby(own["condition"])
        differing = own.loc[above.transform("nunique") > 1, "attribute"].unique()
        verdict = f"differ on {listing(map(text, differing))}" if len(differing) else "agree"
        lines = [
            f"On which attributes beat every placebo, the **two modes** {verdict} for "
            f"{text(model)}, {text(where)}. The leads in OBS, in placebo shifts:\n"
        ]
        for mode, rows in own.groupby("mode", sort=False):
            each = (f"{text(r['attribute'])} {estimate(r, '+.2f')}" for _, r in rows.iterrows())
            lines.append(f"- `{mode}`: {'; '.join(each)}.")
        paragraphs.append("\n".join(lines))
    return "\n\n".join(paragraphs)


def size(model: str) -> float:
    """The number of weights that a model's name states, to sort by."""
    found = re.search(r"(\d+(?:\.\d+)?)([MB])\b", model, re.IGNORECASE)
    return float(found[1]) * (1e6 if found[2] in "Mm" else 1e9) if found else inf
