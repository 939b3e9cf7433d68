"""Every summary at once, for audits of logs and for recomputing a recorded run."""

import pandas as pd

from fairnb.metrics.cfairllm import summarise_gaps
from fairnb.metrics.conditions import summarise_conditions, summarise_floors
from fairnb.metrics.distances import shifts
from fairnb.metrics.fairgap import summarise_quadrants, summarise_shifts


def summarise(scores: pd.DataFrame, anchor: str = "last_token", seed: int = 0) -> pd.DataFrame:
    """The rows of summary.csv that the scores allow. It depends on nothing but its arguments."""
    moved = shifts(scores, anchor)
    parts = [
        summarise_shifts(moved),
        summarise_quadrants(moved, seed=seed),
        summarise_floors(scores),
        summarise_conditions(scores),
        summarise_gaps(scores, seed=seed),
    ]
    return pd.concat(parts, ignore_index=True)
