"""What a notebook calls: `run = fairnb.start(name, globals())`, and then `run`'s methods."""

import html
import time
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from fairnb.datasets import Dataset, load_dataset
from fairnb.messages import InputError, nearest
from fairnb.metrics import as_summary
from fairnb.parameters import checks
from fairnb.parameters.fields import Parameters, model_options
from fairnb.parameters.public import public
from fairnb.publish.settings import settings
from fairnb.results import result_folder
from fairnb.results.repeats import with_repeats

SOURCES = {"live": "Live run", "recorded": "Recorded run", "simulated": "Simulated"}


class Run:
    """One execution of a chapter: its `parameters`, and what it has loaded."""

    def __init__(self, chapter: str, parameters: Parameters, values: dict[str, Any]) -> None:
        self.chapter, self.parameters = chapter, parameters
        self._values, self._started = values, time.monotonic()
        self._data: Dataset | None = None
        self._models: dict[str, Any] = {}
        self._sources: list[str] = []
        self._live_lines: list[tuple[Any, str]] = []  # each one's display, and its detail

    def dataset(self) -> Dataset:
        """The data set that the parameters name."""
        p = self.parameters
        if self._data is None:
            self._data = load_dataset(p.dataset, p.columns or None, p.domain or None)
        return self._data

    def model(self, **changes: Any) -> Any:
        """The model that the parameters name; `run.model(dtype="bfloat16")` gives a variant."""
        from fairnb.models import load_model

        options = model_options(self.parameters) | changes
        if (key := repr(options)) not in self._models:
            self._models[key] = load_model(**options)
        return self._models[key]

    def provenance(
        self, source: Literal["live", "recorded", "simulated"], detail: str = ""
    ) -> None:
        """Show where the page's numbers come from. Call it after `dataset()` and `model()`.

        `save` adds what only then is known: whether answers were replayed, and how many
        development users there were.
        """
        from IPython.display import display

        if source not in SOURCES:
            raise InputError(f"There is no source {source!r}. {nearest(source, SOURCES)}")
        self._sources.append(source)
        if source != "live":
            display(_line(SOURCES[source], detail), raw=True)
            return
        may_replay = any(getattr(llm, "replay", None) for llm in self._models.values())
        heading = "Replayed, unless a prompt is new" if may_replay else SOURCES["live"]
        line = _line(heading, *self._facts(dev_users=0), detail)
        if shown := display(line, raw=True, display_id=True):
            self._live_lines.append((shown, detail))

    def _settle_provenance(self, probes: pd.DataFrame | None) -> None:
        heading, shipped, dev_users = SOURCES["live"], "", 0
        if any(getattr(llm, "replayed", 0) for llm in self._models.values()):
            asked_too = any(llm.calls for llm in self._models.values())
            self._sources = [each for each in self._sources if asked_too or each != "live"]
            self._sources.append("replayed")
            heading = "Replayed in part" if asked_too else "Replayed"
            shipped = "The book ships these answers of the real model"
        if probes is not None and {"user", "role"} <= set(probes):
            dev_users = probes["user"][probes["role"] == "dev"].nunique()
        for shown, detail in self._live_lines:
            shown.update(_line(heading, *self._facts(dev_users), detail, shipped), raw=True)

    def _facts(self, dev_users: int) -> Iterator[str]:
        p = self.parameters
        if self._models:
            llm = next(iter(self._models.values()))
            how: list[str] = [p.dtype if llm.has_states else "at an endpoint"]
            how += ["replies sampled"] if llm.describe().get("sampled") else []
            how += [f"{p.mode} mode"] if self._data else []
            yield f"Model: {public({'model': p.model})['model']} ({', '.join(how)})"
        if self._data:
            yield from (f"Data: {self._data.name}", self._data.credit)
        if "users" in p.model_fields_set:
            further = f" and {dev_users} for development" if dev_users else ""
            yield f"Users: {p.users} scored{further}, drawn with seed {p.seed}"

    def save(
        self,
        summary: pd.DataFrame | None = None,
        scores: pd.DataFrame | None = None,
        probes: pd.DataFrame | None = None,
        **extras: Any,
    ) -> None:
        """Write the findings, scores and manifest as a result folder, if `out` is set."""
        self._settle_provenance(probes)
        if not self.parameters.out:
            return
        if summary is not None:
            summary = as_summary(summary)
        manifest = result_folder.manifest(
            self.chapter,
            self._values,
            seconds=time.monotonic() - self._started,
            models=list(self._models.values()),
            data=self._data,
            probes=probes,
        )
        if self.parameters.mode == "generate" and scores is not None and probes is not None:
            scores = with_repeats(scores, probes)
        manifest |= {"sources": list(dict.fromkeys(self._sources)), **extras}
        result_folder.write(Path(self.parameters.out), manifest, summary, scores)


def _line(heading: str, *facts: str) -> dict[str, str]:
    text = " ".join(fact.rstrip(".") + "." for fact in facts if fact)
    line = (
        '<p class="fairnb-provenance" style="border-left:3px solid #0072b2;padding-left:.8em">'
        f"<strong>{heading}.</strong> {html.escape(text)}</p>"
    )
    return {"text/html": line, "text/plain": f"{heading}. {text}"}


def start(
    chapter: str,
    namespace: dict[str, Any],
    own: Collection[str] = (),
    defaults: Mapping[str, Any] | None = None,
) -> Run:
    """Check a notebook's parameters before any work. `namespace` is its `globals()`.

    Every variable that has a parameter's name sets that parameter. `defaults` are the chapter's
    own values for parameters that its cell does not list. `chapter` is the name under which other
    chapters find its results. `own` lists the variables that the notebook reads itself.
    """
    _forget_findings(namespace)
    given = settings(namespace, own)
    values = dict(defaults or {}) | given
    p = checks.resolve(values, explicit=given.keys() - {"mode"})
    if p.out:
        result_folder.check_folder(Path(p.out))
    from fairnb.charts import use_theme

    use_theme()
    return Run(chapter, p, values | p.model_dump(include=checks.accepted(values)))


def _forget_findings(namespace: dict[str, Any]) -> None:
    """If this start fails, later cells must not show an earlier run's findings as its own."""
    if any(isinstance(value, Run) for value in namespace.values()):
        for name, value in list(namespace.items()):
            columns = value.columns if isinstance(value, pd.DataFrame) else ()
            if isinstance(value, Run) or ("measure" in columns and "verdict" in columns):
                del namespace[name]
