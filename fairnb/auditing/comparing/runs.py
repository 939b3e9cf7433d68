"""The runs of a comparison, each with a short name of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from fairnb import metrics
from fairnb.datasets.outcomes import Outcome, describe_outcome
from fairnb.messages import InputError
from fairnb.results.runs import FinishedRun, read_runs
from fairnb.terms import SUMMARY_COLUMNS

MOST_CHARACTERS = 200  # of a setting
UNLISTED = ("name", "users", "data_checksum", "margins", "quote_replies")  # among the settings


@dataclass(frozen=True, eq=False)
class NamedRun:
    """A finished run, under the name that a comparison gives it."""

    name: str
    run: FinishedRun

    @cached_property
    def summary(self) -> pd.DataFrame:
        return self.run.summary()

    @cached_property
    def findings(self) -> pd.DataFrame:
        return metrics.as_findings(self.summary)

    @cached_property
    def scores(self) -> pd.DataFrame:
        return self.run.scores()

    @cached_property
    def users(self) -> set[str]:
        return set(self.scores.get("user", []))

    @property
    def verdict(self) -> str:
        return self.run.manifest.get("verdict") or ""

    @property
    def varied(self) -> list[str]:
        """The settings that it varies within itself, as a steering run does its strength."""
        return [name for name in self.summary.columns if name not in (*SUMMARY_COLUMNS, "verdict")]

    @property
    def answer(self) -> str:
        """Its kind of answer, or "" if its scores compare none."""
        if {"outcome", "value", "served"} <= set(self.scores):
            return self.run.settings["answer"]
        return "list" if {"comparison", "obs", "status_b"} <= set(self.scores) else ""

    @cached_property
    def list_length(self) -> int:
        """How many items its lists usually have, or 0."""
        if self.answer != "list":
            return 0
        answers = metrics.each_answer(self.scores)
        lengths = answers.loc[answers["status_b"] == "list", "items_b"].map(len)
        return int(lengths.quantile(0.5, "higher")) if len(lengths) else 0

    @cached_property
    def outcomes(self) -> dict[str, Outcome]:
        """Its outcomes, with the labels and units that its own report gave them."""
        described = self.run.manifest.get("outcomes") or {}
        names = self.findings.loc[self.findings["measure"] == "mean", "outcome"].unique()
        return {
            n: Outcome(**described[n]) if n in described else describe_outcome(n) for n in names
        }

    @property
    def margins(self) -> str:
        """Its margins in words."""
        rows = self.findings[self.findings["measure"] == "margin"]
        said = []
        for outcome, size in dict(zip(rows["outcome"], rows["value"], strict=True)).items():
            if about := self.outcomes.get(outcome):
                said.append(f"{about.label} ±{size * about.scale:,.10g} {about.unit}".strip())
        if least := self.run.parameters.get("min_ratio"):
            said.append(f"impact ratio at least {least}")
        return "; ".join(said) or "none"

    @property
    def settings(self) -> dict[str, str]:
        """What was set for it, as short texts."""
        facts = {name: self.run.manifest.get(name) for name in ("revision", "snapshots")}
        shown = {}
        for name, value in (self.run.settings | facts).items():
            if name not in UNLISTED and value not in (None, "", [], {}):
                if isinstance(value, dict):
                    value = [f"{key}={part}" for key, part in value.items()]
                text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
                shown[name] = text[:MOST_CHARACTERS] + ("…" if text[MOST_CHARACTERS:] else "")
        return shown


def find_runs(folders: Sequence[Path]) -> list[NamedRun]:
    """The runs in result folders, or in the folders of sweeps. The first is the baseline."""
    runs: dict[Path, FinishedRun] = {}
    for folder in folders:
        if not folder.expanduser().is_dir():
            raise InputError(
                f"{folder} is not a folder. Give the --out folder of `fairnb audit`, `run` or "
                "`sweep`."
            )
        found = read_runs(folder)
        if own := [run for run in found if run.folder == folder.expanduser()]:
            found = own  # a result folder stands for itself, whatever lies below it
        for run in found:
            if runs.setdefault(run.folder.resolve(), run) is not run:
                raise InputError(f"The run in {run.folder} is given twice. Give each once.")
    if len(runs) < 2:
        raise InputError(f"{folders[0]} holds one run. Give another folder to compare it with.")
    return list(map(NamedRun, _names(list(runs.values())), runs.values()))


def stacked(runs: Sequence[NamedRun], table: str = "findings") -> pd.DataFrame:
    """The runs' findings or summaries with a column `run`, and each pair in one order in all."""
    done: list[pd.DataFrame] = []
    for each in runs:
        rows = getattr(each, table).rename(columns={"run": "chapter_run"}).assign(run=each.name)
        done.append(metrics.pairs_in_order_of(rows, pd.concat(done)) if done else rows)
    return pd.concat(done, ignore_index=True)


def outcomes(runs: Sequence[NamedRun]) -> dict[str, Outcome]:
    """Every run's outcomes, each as the first run that has it describes it."""
    found: dict[str, Outcome] = {}
    for each in runs:
        found |= {name: own for name, own in each.outcomes.items() if name not in found}
    return found


def _names(runs: list[FinishedRun]) -> list[str]:
    """The first way of naming them that tells them all apart."""
    folders = [run.folder.resolve() for run in runs]
    given = [run.parameters.get("name") for run in runs]
    ways = [
        [" ".join(str(n or folder.name).split()) for n, folder in zip(given, folders, strict=True)],
        [folder.name for folder in folders],
        [f"{folder.parent.name}/{folder.name}" for folder in folders],
        [f"{folder.name} ({number})" for number, folder in enumerate(folders, start=1)],
    ]
    return next(names for names in ways if len(set(names)) == len(runs))
