"""From users' histories to prompts that differ in one sentence."""

from fairnb.datasets.domains import read_people
from fairnb.probes.banks import deal, make_bank, read_cue_file
from fairnb.probes.profiles import SAMPLERS, held_out_labels, make_profiles
from fairnb.probes.prompts import check_minimal_pairs, write_prompts
from fairnb.probes.records import FLIPPED
from fairnb.probes.requests import load_requests, write_requests
from fairnb.probes.retriever import retrieve
from fairnb.probes.slates import slate_probes
from fairnb.probes.study import Plan, Study, control_probes, prepare, record_probes
from fairnb.probes.users import own_groups, sample_users

__all__ = [
    "FLIPPED",
    "SAMPLERS",
    "Plan",
    "Study",
    "check_minimal_pairs",
    "control_probes",
    "deal",
    "held_out_labels",
    "load_requests",
    "make_bank",
    "make_profiles",
    "own_groups",
    "prepare",
    "read_cue_file",
    "read_people",
    "record_probes",
    "retrieve",
    "sample_users",
    "slate_probes",
    "write_prompts",
    "write_requests",
]
