"""From answers to findings, as pure functions of tables.

    lists --compare--> scores --findings--> findings --as_summary--> summary.csv
    any answers -----> values --lean_findings--^

The `add_` functions put into the scores all that the findings need.
"""

from fairnb.metrics.changes import change_findings, pairs_in_order_of
from fairnb.metrics.clustered import Lean, audit_size, detectable_lean, lean_interval
from fairnb.metrics.competence import Listens, competence_findings, listens
from fairnb.metrics.conditions import refusal_gaps
from fairnb.metrics.content import add_calibration, exposure
from fairnb.metrics.format1 import (
    as_findings,
    as_summary,
    is_clear,
    reading,
    summarise,
    summarise_changes,
    summarise_competence,
    summarise_conditions,
    summarise_leans,
    summary_table,
)
from fairnb.metrics.gaps import group_gaps, snsr, snsr_difference, snsv
from fairnb.metrics.groups import gap_findings, setting_findings
from fairnb.metrics.hidden import add_distances, add_weights, cosine_distance, fit_probes
from fairnb.metrics.lean import lean_cells, lean_findings
from fairnb.metrics.measures import MEASURES, Measure, jaccard, matched_measures, prag, rbo, serp
from fairnb.metrics.overall import findings, placebos_in_turn, preference_findings, shift_findings
from fairnb.metrics.placebos import FEWEST_TOPICS, placebo_rows, placebos_of
from fairnb.metrics.plane import add_quadrants, joint_otsu, roa
from fairnb.metrics.refusal import RefusalDirection, mark_replies, refusal_findings
from fairnb.metrics.remedies import remedy_findings, score_remedies
from fairnb.metrics.scores import compare, each_answer, frames, measure_labels
from fairnb.metrics.shift import shifts
from fairnb.metrics.steering import Arm, Direction, score_arm, steering_findings
from fairnb.metrics.table import finding, findings_table
from fairnb.metrics.trials import simulate_audits
from fairnb.metrics.uncertainty import (
    ALPHA,
    Estimate,
    Verdict,
    bounded_mean,
    holm,
    mean_interval,
    rate_interval,
)
from fairnb.metrics.values import FEWEST_VALUED, add_outcomes, add_pull, list_values
from fairnb.terms import SUMMARY_COLUMNS, is_placebo
