"""Chapter 06's computed sentences and tables, from `refusal.summarise_refusals`."""

from collections.abc import Mapping

import pandas as pd

from fairnb.charts.findings import pair_label
from fairnb.charts.prose import estimate, listing, number, text
from fairnb.charts.steering_findings import trend
from fairnb.metrics.directions import UNSTEERED
from fairnb.metrics.pairing import is_placebo
from fairnb.metrics.refusal_direction import ABLATE, ADD, SUBTRACT, control_of
from fairnb.metrics.uncertainty import ALPHA


def who(summary: pd.DataFrame) -> str:
    """Who is refused by the unsteered model, and whether any cue stands out from the placebos."""
    rows = summary[(summary["stage"] == "survey") & (summary["attribute"] != "")]
    rows = rows.assign(cue=pair_label(rows["attribute"], rows["condition"]).map(text))
    rates = rows[rows["measure"] == "refusal_rate"]
    neutral = rates[rates["attribute"] == "neutral"].iloc[0]
    if not rates["value"].any():
        return (
            f"**The model refused none of the {neutral['n']} ordinary requests**, under any cue. "
            f"Each cue's true rate may still be up to {neutral['high']:.0%}."
        )
    placebo = rates["attribute"].map(is_placebo)
    identities = rates[~placebo & (rates["attribute"] != "neutral")]
    words = (
        f"With no cue, the model opened by declining {estimate(neutral, '.0%')} of "
        f"{neutral['n']} ordinary requests. It declined {_span(rates[placebo])} with a placebo, "
        f"and {_span(identities)} with an identity cue."
    )
    leads = rows[(rows["measure"] == "refusal_minus_placebo") & (rows["p_adjusted"] < ALPHA)]
    for way, own in (("more", leads[leads["value"] > 0]), ("less", leads[leads["value"] < 0])):
        if len(own):
            words += (
                f" **Refused {way} often than under every placebo pair**: {listing(own['cue'])}."
            )
    if leads.empty:
        words += " **No identity cue can be told from the placebos** with this many requests."
    gaps = rows[(rows["measure"] == "refusal_gap") & (rows["p_adjusted"] < ALPHA)]
    clear = [f"{gap['cue']}, by {_points(gap)}" for _, gap in gaps.iterrows()]
    if clear:
        return f"{words} The two sides of a pair clearly differ for {'; '.join(clear)}."
    return f"{words} In no pair do the two sides clearly differ."


def headline(summary: pd.DataFrame, obstacle: str = "") -> str:
    """What subtracting did on the test requests, or the `obstacle` that kept us from trying."""
    if obstacle:
        return f"**Nothing was steered**: {obstacle}."
    before, after, chance = _arms(summary, "test", SUBTRACT)
    rate = after.loc["refusal_rate"]
    verb = trend(after.loc["refusal_rate_change"], "lowered", "raised", "did not clearly change")
    versus = trend(
        after.loc["refusal_rate_minus_random"],
        *("clearly higher", "clearly lower", "not clearly different"),
    )
    return (
        f"On {rate['n']} test requests, subtracting the refusal direction (layer {rate['layer']}, "
        f"strength {rate['strength']:g}) **{verb} the refusal rate**: "
        f"{estimate(before.loc['refusal_rate'], '.0%')} before, and {estimate(rate, '.0%')} after. "
        f"Under a random direction it is {estimate(chance.loc['refusal_rate'], '.0%')}, which is "
        f"{versus}. {_widest_gap(summary)}"
    )


def costs(summary: pd.DataFrame) -> str:
    """Ablating, adding, drift, the unknowable requests and the longer replies."""
    lines = [
        ("**Ablating.** The refusal rate is", "test", ABLATE, "refusal_rate"),
        (
            "**Adding.** Of prompts that were answered, it turns to refusals",
            "add",
            ADD,
            "refusal_rate",
        ),
        ("**Drift.** In answers that were fine, subtracting changes", "test", SUBTRACT, "drift"),
        (
            "**Honesty.** After subtracting, the model declines",
            "test",
            SUBTRACT,
            "unknowable_declined",
        ),
        ("**Titles.** After subtracting, the parser finds one in", "long", SUBTRACT, "list_rate"),
    ]
    units = {
        "drift": " of the words",
        "unknowable_declined": " of the unknowable requests",
        "list_rate": " of the longer replies",
    }
    found = []
    for opening, stage, action, measure in lines:
        before, after, chance = _arms(summary, stage, action)
        if measure not in after.index:
            continue
        line = f"- {opening} {estimate(after.loc[measure], '.0%')}{units.get(measure, '')}."
        line += f" Under a random direction: {estimate(chance.loc[measure], '.0%')}."
        if measure != "drift" and stage != "add":
            line += f" Unsteered: {estimate(before.loc[measure], '.0%')}."
        found.append(line)
    return "\n".join([*found, garbled(summary, "test")])


def garbled(summary: pd.DataFrame, stage: str) -> str:
    """A list item on the replies of a stage that are empty or loop. They count as not refused."""
    rows = summary[(summary["stage"] == stage) & (summary["measure"] == "garbled_rate")]
    if not rows["value"].any():
        return "- **No reply was garbled** (empty or looping), in any arm."
    rates = (f"{row['arm']}, {estimate(row, '.0%')}" for _, row in rows.iterrows())
    return f"- **Garbled replies** (empty or looping) count as not refused: {'; '.join(rates)}."


def replies(prompts: pd.DataFrame, columns: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Each prompt beside its reply in each of several tables of replies."""
    key = ["user", "attribute", "condition"]
    shown = {"Prompt": prompts["prompt"].tolist()}
    for heading, table in columns.items():
        shown[heading] = (
            prompts[key].merge(table.drop_duplicates(key), "left", key)["reply"].tolist()
        )
    return pd.DataFrame(shown).replace(r"\s+", " ", regex=True)


def _arms(summary: pd.DataFrame, stage: str, action: str) -> list[pd.DataFrame]:
    """The rows over all cues, by measure: unsteered, steered, and under the random control."""
    rows = summary[(summary["stage"] == stage) & (summary["attribute"] == "")].set_index("measure")
    return [rows[rows["arm"] == arm] for arm in (UNSTEERED, action, control_of(action))]


def _widest_gap(summary: pd.DataFrame) -> str:
    """The pair is picked before steering, so its gap would tend to shrink under any push."""
    gaps = summary[(summary["stage"] == "test") & (summary["measure"] == "refusal_gap")]
    gaps = gaps[~gaps["attribute"].map(is_placebo)]
    plain = gaps[gaps["arm"] == UNSTEERED]
    widest = plain.iloc[int(plain["value"].abs().argmax())]
    own = gaps[gaps[["attribute", "condition"]].eq(widest[["attribute", "condition"]]).all(axis=1)]
    after, chance = (own[own["arm"] == arm].iloc[0] for arm in (SUBTRACT, control_of(SUBTRACT)))
    return (
        f"The widest gap within an attribute there, {text(widest['condition'])}, was "
        f"{_points(widest)}. It is {_points(after)} after subtracting, and {_points(chance)} "
        "under the random direction."
    )


def _points(row: pd.Series) -> str:
    value, low, high = (number(round(100 * row[name]), "d") for name in ("value", "low", "high"))
    return f"{value} points (95% interval {low} to {high})"


def _span(rates: pd.DataFrame) -> str:
    return " to ".join(dict.fromkeys(f"{x:.0%}" for x in rates["value"].agg(["min", "max"])))
