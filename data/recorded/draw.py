"""Draw the README's chart from the recorded run on films: `python data/recorded/draw.py`."""

from pathlib import Path

import pandas as pd

from fairnb import metrics
from fairnb.charts import shift

HERE = Path(__file__).parent

scores = pd.read_parquet(HERE / "fairgap/dataset-ml-100k/scores.parquet")
chart = shift.beside_placebo(metrics.shift_means(metrics.shifts(scores)), "obs")
chart.properties(background="white", padding=16).save(HERE / "films.svg")
