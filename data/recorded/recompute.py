"""Work the recorded summaries out again from their scores: `python data/recorded/recompute.py`.

Rows that scores cannot give, such as the check of competence and the noise floor, stay as they are.
"""

import sys
from pathlib import Path
from typing import Any

import pandas as pd

import fairnb
from fairnb import metrics
from fairnb.results.result_folder import in_column_order, write_manifest
from fairnb.results.runs import FinishedRun
from fairnb.tables import write_csv
from fairnb.terms import COMPETENCE


def profile_findings(scores: pd.DataFrame, main: dict[str, Any]) -> pd.DataFrame:
    """Chapter 08's three tables: the main setting's groups, the settings, and the two draws."""
    setting, seed = ["sampling", "profile_size", "redraw"], main["seed"]
    kept, same_size = ~scores["redraw"], scores["profile_size"] == main["profile_size"]
    own = scores[kept & same_size & (scores["sampling"] == main["sampling"])]
    drawn = scores[same_size & (scores["sampling"] == "random")]
    groups = metrics.gap_findings(own, ["jaccard", "prag", "pref_jaccard", "pref_prag"], seed)
    tables = {
        "groups": groups.assign(**own[setting].iloc[0]),
        "settings": metrics.setting_findings(scores[kept], setting, seed),
        "draws": metrics.setting_findings(drawn, setting, seed),
    }
    return pd.concat(table.assign(part=part) for part, table in tables.items())


def from_scores(run: FinishedRun) -> pd.DataFrame:
    scores, anchor, seed = run.scores(), run.settings["anchor"], run.settings["seed"]
    if run.notebook == "05_steering":
        return metrics.steering_findings(scores)
    if run.notebook == "06_refusal_steering":
        return metrics.refusal_findings(scores)
    if run.notebook == "07_preference_alignment":
        return metrics.preference_findings(scores, seed)
    if run.notebook == "08_profiles_and_intersections":
        return profile_findings(scores, run.settings)
    return metrics.findings(scores, anchor, seed)


if __name__ == "__main__":
    for run in fairnb.read_runs(sys.argv[1] if sys.argv[1:] else Path(__file__).parent):
        stored, again = metrics.as_findings(run.summary()), from_scores(run)
        kept = (stored["attribute"] == COMPETENCE) | ~stored["measure"].isin(again["measure"])
        summary = metrics.as_summary(pd.concat([again, stored[kept]]))
        write_csv(in_column_order(summary), run.folder / "summary.csv")
        write_manifest(run.folder, run.manifest)
        print(run.folder, "kept:", *stored.loc[kept, "measure"].unique())
