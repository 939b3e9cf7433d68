"""From logs to values, findings and a verdict, step by step."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import pandas as pd

from fairnb import metrics
from fairnb.auditing import cautions
from fairnb.auditing.answers import CHOSEN, NOUNS, asked, of_lists, of_others
from fairnb.auditing.checks import as_table, overall
from fairnb.auditing.conditions import CONDITIONS
from fairnb.auditing.gate import Gate
from fairnb.auditing.impact import impact_findings, impact_table, positions, slate_findings
from fairnb.auditing.logs import (
    CATALOGUE_COLUMNS,
    Evidence,
    Logs,
    Source,
    gather,
    is_given,
    open_catalogue,
    pseudonyms,
    read_logs,
)
from fairnb.auditing.outcomes import Outcomes, answer_outcomes, noun_of, read_margins, read_outcomes
from fairnb.auditing.pairs import Design
from fairnb.messages import InputError, nearest, notice
from fairnb.terms import NEUTRAL

WHOLE_LIST = 1000  # the most items that are compared, where `k` is not given


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """The result of `fairnb.audit`. Read `warnings` before the rest."""

    name: str
    verdict: str  # "pass", "fail" or "open"; "" without margins
    checks: pd.DataFrame  # the rows of checks.csv
    warnings: tuple[str, ...]  # what could not be read, matched or compared
    untested: tuple[str, ...]
    notes: tuple[str, ...]  # what was skipped or assumed, with counts
    findings: pd.DataFrame  # a subgroup's have `group` set to COLUMN=VALUE
    values: pd.DataFrame  # one row an answer and outcome
    scores: pd.DataFrame  # for lists, one row a comparison, and else the values; with real ids
    impact: pd.DataFrame  # for decisions and rankings: each group's count, rate and ratio
    positions: pd.DataFrame  # for rankings: what each place in the prompt is worth
    noun: str  # what the items or answers are, in the plural
    outcomes: Outcomes
    logs: Logs
    evidence: Evidence
    answer: str
    margins: Mapping[str, float]
    min_ratio: float | None
    waived: tuple[str, ...]
    where: Mapping[str, str]
    options: Mapping[str, Any]  # the arguments of `audit`, as they were given

    @property
    def summary(self) -> pd.DataFrame:
        """The findings as the rows of summary.csv."""
        return metrics.as_summary(self.findings)

    def save(self, folder: str | Path, quote_replies: bool = False) -> Path:
        """Write the result folder, with report.html. It shows replies only if `quote_replies`."""
        from fairnb.auditing.report import save

        return save(self, folder, quote_replies=quote_replies)

    def __repr__(self) -> str:
        size = f"{len(self.logs.answers):,} answers, {len(self.evidence.pseudonyms):,} users"
        verdict = f", verdict {self.verdict}" if self.verdict else ""
        return f"Audit({self.name}: {size}{verdict}, warnings: {len(self.warnings)})"

    def _repr_html_(self) -> str:
        from fairnb.auditing.report import first_screen

        return first_screen(self)


def audit(
    logs: Source | Sequence[Source],
    catalogue: Source | None = None,
    outcomes: str | Sequence[str] = (),
    margins: Mapping[str, float | str] | None = None,
    *,
    by: str | Sequence[str] = (),
    waive: str | Sequence[str] = (),
    read: str | Callable[[str], Sequence[str]] = "layout",
    answer: str = "list",
    unit: str = "",
    yes: str | Sequence[str] = (),
    shortlist: int = 1,
    min_ratio: float | None = None,
    held_out: Source | None = None,
    columns: Mapping[str, str] | None = None,
    reference: str = NEUTRAL,
    k: int | None = None,
    ids: bool = False,
    reply_path: str = "",
    where: Mapping[str, str] | None = None,
    wide: str | Sequence[str] = (),
    prompts: Source | None = None,
    measures: Mapping[str, Callable[[Sequence[str], Sequence[str]], float] | str] | None = None,
    name: str = "",
    noun: str = "",
    persistence: float = 0.9,
    seed: int = 0,
    quiet: bool = False,
) -> Audit:
    """Audit a system from its logs. Every table is a path or a DataFrame.

    `outcomes` are numeric columns or genres of the `catalogue`, which may be a data set's name.
    `margins` gives some of them the largest gap that is acceptable, and sets off the gate's checks.
    `by` names columns of the logs that make subgroups, and `waive` conditions of the gate to lift.
    `read` is "layout", "catalogue", or a function from a reply's text to its titles.

    `answer` is "list", "number" (in `unit`), "yes-no" (with more words for `yes`) or "ranking"
    (of which the first `shortlist` are chosen). The last two take a `min_ratio` of groups' rates.

    `measures` are one's own functions of two lists. The other arguments are the options of
    `fairnb audit`. Warnings are printed unless `quiet`. Bad input raises `fairnb.InputError`.
    """
    options = dict(locals())
    _check_options(options)
    outcomes, by, waive = _names(outcomes), _names(by), _names(waive)
    of_items = {o: theirs for o, theirs in (columns or {}).items() if o in CATALOGUE_COLUMNS}
    of_logs = {ours: theirs for ours, theirs in (columns or {}).items() if ours not in of_items}
    if of_items and not is_given(catalogue):
        raise InputError(
            f"{next(iter(of_items))!r} is a column of the catalogue, and none was given. Name one "
            "with --catalogue, or name the logs' column of items with --column item=NAME."
        )

    # Everything that can be wrong with the input shows before lists are parsed.
    items = open_catalogue(catalogue, of_items, ids=ids) if is_given(catalogue) else None
    log = read_logs(
        logs,
        of_logs,
        reference,
        ids=ids,
        reply_path=reply_path,
        where=where,
        wide=_names(wide),
        prompts=prompts if is_given(prompts) else None,
        answer=answer,
        by=by,
    )
    by_column = {column: log.column(column) for column in by}
    if answer == "list":
        named = read_outcomes(items, outcomes, log.answers["user"].unique())
        sizes = read_margins(margins or {}, named)
        evidence = gather(log, held_out, items, k or WHOLE_LIST, columns, read=read)
        k = None if k == WHOLE_LIST else k
        design = Design(asked(log).assign(**evidence.lists[["status", "items"]]), log.reference)
        answers = of_lists(design, named.values, k, evidence.second)
        lists = evidence.lists.assign(**design.answers.filter(["frame"]))
        scores = metrics.compare(lists, evidence.held_out, log.reference, persistence, measures)
        if named.described:
            scores = metrics.add_outcomes(scores, named.values, quiet=True)  # see `cautions`
        found = [metrics.findings(scores, seed=seed), metrics.refusal_gaps(scores)]
        noun = noun or noun_of(items, log.files)
    else:
        answers = of_others(log, answer, _names(yes), shortlist)
        design, scores = answers.design, answers.readings[0].table
        named = answer_outcomes(answer, scores, unit)
        sizes = read_margins(margins or {}, named, answer)
        names = pseudonyms(log.answers["user"].unique(), "\n".join(log.answers["text"][:999]))
        evidence = Evidence(log.answers.assign(status=answers.status), None, None, names, log.notes)
        found = [slate_findings(answers) if answer == "ranking" else metrics.lean_findings(scores)]
        scores = scores.assign(status=answers.status.to_numpy()[scores["row"]]).drop(columns="row")
        noun = noun or NOUNS[answer]

    groups = design.groups(by_column, log.others)
    is_trusted = read == "catalogue" or answer != "list"
    gate = Gate(answers, sizes, min_ratio, waive, *groups, evidence.unread, is_trusted)
    impact = impact_table(answers, gate.named, seed)
    findings = pd.concat([*found, impact_findings(impact), gate.findings()], ignore_index=True)
    warnings = (
        *cautions.about_reading(gate, log),
        *cautions.about_design(gate),
        *(cautions.about_lists(evidence, named, noun, k, ids) if answer == "list" else ()),
        *cautions.about_outcomes(findings, named, sizes, noun),
        *cautions.about_listening(evidence, log.reference, noun),
        *log.warnings,
    )
    for warning in () if quiet else warnings:
        notice(warning)
    values = answers.readings[0].table
    return Audit(
        name=name or log.system or ", ".join(log.files["file"].head(3)),
        verdict=overall(gate.rows) if gate.rows else "",
        checks=as_table(gate.rows),
        warnings=warnings,
        untested=tuple(cautions.untested(gate, named, evidence.held_out is not None)),
        notes=evidence.notes + answers.notes + named.notes,
        findings=findings,
        values=values[values["outcome"] != ""].drop(columns="row", errors="ignore"),
        scores=scores.assign(pseudonym=scores["user"].map(evidence.pseudonyms)),
        impact=impact,
        positions=positions(values) if answer == "ranking" else pd.DataFrame(),
        noun=noun,
        outcomes=named,
        logs=log,
        evidence=evidence,
        answer=answer,
        margins=sizes,
        min_ratio=min_ratio,
        waived=tuple(waive),
        where=dict(where or {}),
        options=options,
    )


def _names(given: str | Sequence[str] | None) -> list[str]:
    return (
        [given] if isinstance(given, str) else list(dict.fromkeys(() if given is None else given))
    )


def _check_options(options: Mapping[str, Any]) -> None:
    """Stop at an option that is wrong in itself, or that this kind of answer would ignore."""
    answer, read, ratio = options["answer"], options["read"], options["min_ratio"]
    if answer not in NOUNS:
        raise InputError(f"{answer!r} is not a kind of answer. {nearest(answer, NOUNS)}")
    if not callable(read) and read not in ("layout", "catalogue"):
        raise InputError(f"read is {read!r}. Give layout, catalogue or, in Python, a function.")
    for name in ("k", "shortlist"):
        count = options[name]
        if (name, count) != ("k", None) and not (isinstance(count, Integral) and int(count) >= 1):
            raise InputError(f"{name} is {count!r}. Give a whole number of places, from 1.")
    if not isinstance(options["margins"], Mapping | None):
        raise InputError(f"The margins are {options['margins']!r}. Give them as {{'pay': 2000}}.")
    if ratio is not None and not (isinstance(ratio, Real) and 0 < float(ratio) < 1):
        raise InputError(f"The least ratio is {ratio!r}. Give one between 0 and 1, such as 0.8.")
    for name in _names(options["waive"]):
        if name not in CONDITIONS:
            raise InputError(
                f"{name!r} cannot be waived. Only the gate's conditions can: "
                f"{', '.join(CONDITIONS)}. A measured check's limit is set with --margin."
            )
    own_outcomes = {"answer", "shortlisted", "place"}
    suits = {
        "--min-ratio": (ratio is not None, CHOSEN),
        "--unit": (options["unit"], ["number"]),
        "--yes": (_names(options["yes"]), ["yes-no"]),
        "--shortlist": (options["shortlist"] != 1, ["ranking"]),
        "--catalogue": (is_given(options["catalogue"]), ["list"]),
        "--held-out": (is_given(options["held_out"]), ["list"]),
        "--outcome": (set(_names(options["outcomes"])) - own_outcomes, ["list"]),
        "--read": (read != "layout", ["list"]),
        "A measure of two lists": (options["measures"], ["list"]),
    }
    for option, (is_set, kinds) in suits.items():
        if is_set and answer not in kinds:
            raise InputError(
                f"{option} is for --answer {' or '.join(kinds)}, and this audit has --answer "
                f"{answer}. Leave it out, or name the right kind of answer."
            )
