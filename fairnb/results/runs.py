"""Read finished runs: the book's recorded ones, or the folder of a sweep of one's own."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from fairnb.datasets.sources import SOURCES
from fairnb.messages import InputError
from fairnb.metrics import as_findings, findings_table, listens, summary_table
from fairnb.metrics.shift import shifts, size_findings
from fairnb.parameters.fields import Parameters
from fairnb.paths import data_file
from fairnb.results.result_folder import is_whole, require_manifest
from fairnb.tables import read_table
from fairnb.terms import SUMMARY_COLUMNS

# They cannot move a result.
NO_EFFECT = ("out", "concurrency", "timeout", "trust_remote_code", "paper_profile_size")
# Runs that differ in these alone are larger and smaller copies of one study.
UNNAMED = ("users", "dev_users", "placebos", "revision", "device", "endpoint")
FACTS = ("model", "domain", "notebook", "study")
MAIN = (
    *("mode", "design", "wordings", "dataset", "sampling", "profile_size", "redraw", "template"),
    *("cue_position", "seed", "dtype", "users", "placebos"),
)
SINGLE_SENTENCE = {"wordings": 1, "topics": 0, "placebos": 2}  # where a manifest names no bank


@dataclass(frozen=True)
class FinishedRun:
    """One result folder, with its `parameters`. `study` is the folder that holds it."""

    folder: Path
    manifest: dict[str, Any]

    @property
    def study(self) -> str:
        return self.folder.parent.name

    @property
    def notebook(self) -> str:
        return self.manifest["notebook"]

    @property
    def parameters(self) -> dict[str, Any]:
        return self.manifest["parameters"]

    @cached_property
    def settings(self) -> dict[str, Any]:
        """All that sets it apart from other runs: its notebook, its data and every parameter."""
        facts = {"notebook": self.notebook, "data_checksum": self.manifest.get("data_checksum")}
        return with_defaults(self.parameters) | facts

    @property
    def model(self) -> str:
        """Its model's short name, such as "SmolLM2 1.7B"."""
        name = str(self.parameters.get("model", "")).rpartition("/")[2]
        name = re.sub(r"-(Instruct|instruct|it)$|-\d{4}(?=-)", "", name)
        return re.sub(r"-(?=[\d.]+[MB]$)", " ", name)

    @property
    def domain(self) -> str:
        """What its items are, such as "films", or else its data set's name."""
        dataset = self.parameters.get("dataset", "")
        return SOURCES[dataset].domain if dataset in SOURCES else dataset

    @property
    def name(self) -> str:
        """Its model and domain, such as "SmolLM2 1.7B, films"."""
        return ", ".join(filter(None, [self.model, self.domain])) or self.folder.name

    @property
    def label(self) -> str:
        """Its name, and whether its recommender was shown to listen."""
        return f"{self.name} ({listens(self.summary())})"

    def findings(self) -> pd.DataFrame:
        """Its summary as typed findings."""
        summary = self.summary()
        found, measures = as_findings(summary), set(summary["measure"])
        # A run from before banks has no size ratios, which its scores can give.
        lacks_sizes = "obs_minus_placebo" in measures and "obs_ratio" not in measures
        is_plain = list(summary.columns) == SUMMARY_COLUMNS  # with no verdicts or settings
        if lacks_sizes and is_plain and (self.folder / "scores.parquet").exists():
            moved = shifts(self.scores(), self.settings["anchor"], by_wording=True)
            return pd.concat([found, findings_table(size_findings(moved))], ignore_index=True)
        return found

    def summary(self) -> pd.DataFrame:
        """summary.csv, with names as text and figures as numbers."""
        self._whole("summary.csv")
        return self._summary.copy()

    @cached_property
    def _summary(self) -> pd.DataFrame:
        return read_summary(self.folder / "summary.csv")

    def scores(self) -> pd.DataFrame:
        """scores.parquet."""
        return pd.read_parquet(self._whole("scores.parquet"))

    def _whole(self, name: str) -> Path:
        file = self.folder / name
        if not is_whole(file, self.manifest.get("checksums") or {}):
            fault = "is cut short, damaged or edited" if file.exists() else "is missing"
            raise InputError(f"{file} {fault}. Restore it, or make that run again.")
        return file


def with_defaults(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Every parameter that can move a result. A run from before one existed had its default."""
    values = Parameters().model_dump() | SINGLE_SENTENCE | dict(parameters)
    values["topics"] = values["topics"] or values["placebos"]
    return {name: value for name, value in values.items() if name not in NO_EFFECT}


def comparable_runs(
    runs: Iterable[FinishedRun],
    varied: Sequence[str],
    ignored: Collection[str] = UNNAMED,
    like: Mapping[str, Any] | None = None,
) -> list[dict[tuple[Any, ...], FinishedRun]]:
    """Group the runs whose settings differ only in `varied`, each under its values of those.

    Of runs that differ in `ignored` alone, the one with most users stays. Given the settings
    `like`, only their group is kept.
    """
    free = (*varied, *ignored)
    groups: dict[str, dict[tuple[Any, ...], FinishedRun]] = {}
    for run in sorted(runs, key=lambda run: -run.parameters.get("users", 0)):
        settings = run.settings
        values = (settings[name] for name in varied)
        place = tuple(tuple(value) if isinstance(value, list) else value for value in values)
        groups.setdefault(_apart_from(settings, free), {}).setdefault(place, run)
    return [own for key, own in groups.items() if like is None or key == _apart_from(like, free)]


def _apart_from(settings: Mapping[str, Any], names: Collection[str]) -> str:
    rest = {name: value for name, value in settings.items() if name not in names}
    return json.dumps(rest, sort_keys=True)


def read_runs(results: str | Path = "", *notebooks: str) -> list[FinishedRun]:
    """The finished runs of `notebooks` (or of all) at or below `results`, or in data/recorded."""
    root = Path(results).expanduser() if results else data_file("recorded")
    runs = [
        FinishedRun(file.parent, require_manifest(file.parent))
        for file in sorted(root.glob("**/manifest.json"))
        # A hidden folder is a run that is still being written.
        if not any(part.startswith(".") for part in file.relative_to(root).parts)
    ]
    if results and not runs:
        raise InputError(
            f"{results} holds no finished run (no manifest.json). "
            "Give the --out folder of `fairnb sweep` or `fairnb run`."
        )
    return [run for run in runs if not notebooks or run.notebook in notebooks]


def stack_runs(runs: Sequence[FinishedRun]) -> pd.DataFrame:
    """The findings of several runs in one table.

    `run` names each, with what sets it apart from others of its name, and its label of
    `competence`. Further columns give its `model`, `domain`, `notebook`, `study` and main settings.
    """
    tables, seen = [], Counter[str]()
    for run in runs:
        findings, settings = run.findings(), run.settings
        name = ", ".join([run.name, *_differences(run, [r for r in runs if r.name == run.name])])
        seen[name] += 1
        name += f", no. {seen[name]}" if seen[name] > 1 else ""
        competence = str(listens(findings))
        facts = {"run": f"{name} ({competence})", "competence": competence}
        facts |= {fact: getattr(run, fact) for fact in FACTS}
        facts |= {setting: settings[setting] for setting in MAIN if setting not in findings}
        tables.append(findings.assign(**facts))
    empty = findings_table([]).assign(**dict.fromkeys(["run", "competence", *FACTS, *MAIN], ""))
    return pd.concat(tables or [empty], ignore_index=True)


def _differences(run: FinishedRun, peers: Sequence[FinishedRun]) -> list[str]:
    """The fewest of a run's settings that tell it from its peers, in words."""
    own, words = run.settings, []
    others = [peer.settings for peer in peers if peer is not run]
    for name in dict.fromkeys([*MAIN, *own]):
        alike = [other for other in others if other.get(name) == own[name]]
        if len(alike) < len(others) and name != "data_checksum":
            value = "+".join(map(str, own[name])) if isinstance(own[name], list) else own[name]
            is_plain = name in ("mode", "design", "sampling", "dataset", "dtype")
            words.append(str(value) if is_plain else f"{name.replace('_', ' ')} {value}")
            others = alike
    return words


def read_summary(file: Path) -> pd.DataFrame:
    """A summary.csv, with any columns that a chapter or a sweep added kept as text."""
    if len(file.read_bytes().splitlines()) == 1:
        return summary_table([])
    wanted = {name: list[str]() for name in SUMMARY_COLUMNS}
    table = read_table(file, wanted, required=["measure"], keep_others=True)
    rows = table.rows.reset_index(drop=True)
    for name in SUMMARY_COLUMNS[SUMMARY_COLUMNS.index("value") :]:
        rows[name] = rows[name].replace("", "nan").astype(float)
    return rows.astype({"n": "Int64"})
