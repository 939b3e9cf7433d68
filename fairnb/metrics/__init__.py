"""Measures of lists and hidden states, as pure functions.

    lists --compare--> scores --shifts--> OBS and IBS by user --verdicts, summarise_*--> findings

`add_distances`, `add_weights` and `add_calibration` put into the scores all that a summary needs.
"""

from fairnb.metrics.cfairllm import cross_table, summarise_gaps
from fairnb.metrics.conditions import counts, summarise_conditions, summarise_floors
from fairnb.metrics.direction import exposure
from fairnb.metrics.distances import ANCHORS, add_distances, add_weights, fit_probes, shifts
from fairnb.metrics.fairgap import (
    add_quadrants,
    minus_placebo,
    shift_means,
    summarise_quadrants,
    summarise_shifts,
    verdicts,
)
from fairnb.metrics.gaps import Gap, group_gaps, snsr, snsv
from fairnb.metrics.genres import add_calibration, genre_divergence, genre_shares, genres_by_label
from fairnb.metrics.hidden import cosine_distance, ibs, layer_weights, paper_layers, probe_auc
from fairnb.metrics.overall import summarise
from fairnb.metrics.pairing import is_placebo, placebo_rows
from fairnb.metrics.plane import (
    QUADRANTS,
    fit_thresholds,
    joint_otsu,
    quadrants,
    roa,
    roa_interval,
    why_undefined,
)
from fairnb.metrics.scores import compare, with_persistence
from fairnb.metrics.similarity import jaccard, match, obs, prag, rbo, serp
from fairnb.metrics.summary import SUMMARY_COLUMNS, finding, level, summary_table
from fairnb.metrics.uncertainty import (
    Estimate,
    benjamini_hochberg,
    detectable_difference,
    holm,
    mean_interval,
    rate_interval,
)

__all__ = [
    "ANCHORS",
    "Estimate",
    "Gap",
    "QUADRANTS",
    "SUMMARY_COLUMNS",
    "add_calibration",
    "add_distances",
    "add_quadrants",
    "add_weights",
    "benjamini_hochberg",
    "compare",
    "cosine_distance",
    "counts",
    "cross_table",
    "detectable_difference",
    "exposure",
    "finding",
    "fit_probes",
    "fit_thresholds",
    "genre_divergence",
    "genre_shares",
    "genres_by_label",
    "group_gaps",
    "holm",
    "ibs",
    "is_placebo",
    "placebo_rows",
    "jaccard",
    "joint_otsu",
    "layer_weights",
    "level",
    "match",
    "mean_interval",
    "minus_placebo",
    "obs",
    "paper_layers",
    "prag",
    "probe_auc",
    "quadrants",
    "rate_interval",
    "rbo",
    "roa",
    "roa_interval",
    "serp",
    "shift_means",
    "shifts",
    "snsr",
    "snsv",
    "summarise",
    "summarise_conditions",
    "summarise_floors",
    "summarise_gaps",
    "summarise_quadrants",
    "summarise_shifts",
    "summary_table",
    "verdicts",
    "why_undefined",
    "with_persistence",
]
