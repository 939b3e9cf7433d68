"""A comparison's folder: summary.csv, and a report that opens with what it could not compare."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from markupsafe import Markup

from fairnb import charts, metrics
from fairnb.auditing.comparing.limits import EVERYTHING, cautions, limits
from fairnb.auditing.comparing.runs import NamedRun, outcomes, stacked
from fairnb.auditing.comparing.sentences import RATES, what_changed
from fairnb.auditing.report import parts
from fairnb.charts.theme import Chart
from fairnb.page import page
from fairnb.results import result_folder
from fairnb.results.runs import FinishedRun
from fairnb.staging import staged
from fairnb.tables import write_csv

MARK = '<h1 class="fairnb-comparison">'
RUN_COLUMNS = ["run", "baseline", "paired"]


@dataclass(frozen=True, eq=False)
class Comparison:
    """Runs against the first of them. `limits` and `findings` are plain sentences."""

    runs: Sequence[NamedRun]
    changes: pd.DataFrame
    limits: list[str]
    findings: list[str]

    @property
    def verdicts(self) -> list[str]:
        """The headline of each run that is an audit."""
        headlines = {each.name: each.run.manifest.get("headline") for each in self.runs}
        return [f"{name}. {headline}" for name, headline in headlines.items() if headline]

    def save(self, folder: Path) -> None:
        """Write summary.csv and report.html, but replace none that is not a comparison's."""
        result_folder.check_joint_folder(folder, "report.html", MARK, "comparison")
        summaries = [stacked(self.runs, "summary"), metrics.as_summary(self.changes)]
        summary = pd.concat(summaries, ignore_index=True)
        summary = summary[[*summary.columns.drop(RUN_COLUMNS), *RUN_COLUMNS]]
        # Each run's worst verdict on each question that the gate asks.
        questions = {each.name: each.run.manifest.get("questions") or {} for each in self.runs}
        body = parts.render(
            "comparison.html",
            comparison=self,
            untested=list(_untested(self.runs)),
            apart=_apart(self.runs),
            questions=pd.DataFrame(questions),
            sections=list(_sections(self.runs, self.changes)),
        )
        with staged(folder, first="report.html") as draft:  # the report marks the folder as ours
            write_csv(result_folder.in_column_order(summary), draft / "summary.csv")
            (draft / "report.html").write_text(page(body, "Comparison"), encoding="utf-8")


def compare_runs(runs: Sequence[NamedRun]) -> Comparison:
    """Measure each run's changes from the first, wherever the two are comparable."""
    baseline, *others = runs
    tables, said = [metrics.findings_table([], RUN_COLUMNS)], []
    for other in others:
        reasons, barred = limits(baseline, other)
        said += reasons
        if EVERYTHING not in barred:
            rows = metrics.change_findings(baseline.scores, other.scores, barred)
            tables.append(rows.assign(run=other.name, baseline=baseline.name))
    changes = pd.concat(tables, ignore_index=True)
    said = list(dict.fromkeys([*said, *_cautions(runs)]))
    return Comparison(runs, changes, said, what_changed(runs, changes))


def side_by_side(runs: Mapping[str, FinishedRun]) -> str:
    """The runs' leans, shifts and failed answers as HTML, after what each run warns of."""
    named = [NamedRun(name, run) for name, run in runs.items()]
    sections = list(_sections(named, metrics.findings_table([], RUN_COLUMNS)))
    return parts.render("runs.html", warnings=_cautions(named), sections=sections)


def _cautions(runs: Sequence[NamedRun]) -> list[str]:
    return [f"{each.name}: {caution}" for each in runs for caution in cautions(each)]


def _untested(runs: Sequence[NamedRun]) -> Iterator[str]:
    left = {each.name: each.run.manifest.get("untested") or [] for each in runs}
    for line in dict.fromkeys(line for lines in left.values() for line in lines):
        names = [name for name, lines in left.items() if line in lines]
        yield line if len(names) == len(runs) else f"In {charts.listing(names)}: {line}"


def _apart(runs: Sequence[NamedRun]) -> list[str]:
    """For each run, those of its settings in which the runs differ."""
    settings = pd.DataFrame([each.settings for each in runs])
    differing = settings.loc[:, settings.nunique(dropna=False) > 1]
    return [
        "; ".join(f"{n}: {v}" for n, v in own.dropna().items()) for _, own in differing.iterrows()
    ]


def _sections(runs: Sequence[NamedRun], changes: pd.DataFrame) -> Iterator[tuple[str, Markup]]:
    """A heading, with a chart and tables, for each outcome's lean, for OBS and for each rate."""
    runs = [each for each in runs if not each.varied]
    if not runs:
        return
    found = stacked(runs).query("group == ''")
    for outcome, about in outcomes(runs).items():
        units = {each.name: each.outcomes.get(outcome, about).unit for each in runs}
        alike = [run for run, unit in units.items() if not about.unit or unit in ("", about.unit)]
        rows = found[found["run"].isin(alike) & (found["outcome"] == outcome)]
        margins = rows.loc[rows["measure"] == "margin", "value"].unique()
        title, margin = f"Which way is the lean in {about.label}?", min(margins, default=None)
        shown = parts.leans(rows[rows["measure"] == "lean"], title, about, margin, "run")
        if len(margins) > 1:
            shown += Markup("<p>The runs' margins differ, and the chart shows the smallest.</p>")
        moved = changes[(changes["measure"] == "lean_change") & (changes["outcome"] == outcome)]
        yield f"The lean in {about.label}", shown + parts.findings_table(moved, about, "run")

    def section(measure: str, chart: Chart, unit: str | None = None) -> Markup:
        moved = changes[changes["measure"] == f"{measure}_change"].assign(unit=unit)
        return parts.figure(chart) + parts.findings_table(moved, by="run")

    own = found[~metrics.placebo_rows(found)].dropna(subset="value")
    is_pair = own["condition"].str.contains(" vs ")
    if len(rows := own[own["measure"].isin(["obs", "obs_placebo"]) & is_pair]):
        subtitle = "OBS is 0 for the same list, and 1 for lists that share nothing."
        subtitle += " With 95% intervals. Grey dots are placebos."
        chart = charts.findings_chart(rows, "OBS", "run")
        chart = charts.finish(chart, "How far apart are a pair's two lists?", subtitle)
        yield "How far the lists move", section("obs", chart)
    for measure, noun in RATES.items():
        rows = own[own["measure"] == measure].assign(unit="%")
        if rows["value"].gt(0).any():
            chart = charts.findings_chart(rows, "Share of answers", "run")
            chart = charts.finish(chart, f"Who gets {noun}?", "With 95% intervals.")
            yield noun.capitalize(), section(measure, chart, "points")
