"""What forking.py's kernels inherit."""

import gc
import importlib
import os
import sys

from fairnb.publish.startup import speed_up_imports

speed_up_imports()
os.environ["OMP_NUM_THREADS"] = "1"  # OpenMP's threads do not survive a fork
sys.modules["debugpy"] = None
for name in ("ipykernel.kernelapp", "ipywidgets", "altair", "scipy.stats", "fairnb.metrics"):
    importlib.import_module(name)

from fairnb import models  # noqa: E402
from fairnb.models._engine import engine  # noqa: E402
from fairnb.publish.book import preset  # noqa: E402
from tests.models.weights import start_once  # noqa: E402

engine.start = start_once
smoke = preset("smoke")
_ = models.load_model(smoke["model"], dtype=smoke["dtype"], device="cpu", live=True).engine
# These choose a kind of progress bar when they are imported, and there is no notebook yet.
del sys.modules["tqdm.auto"], sys.modules["tqdm.autonotebook"]
gc.freeze()
