"""The libraries that forking.py's kernels inherit."""

import gc
import importlib
import os
import sys

os.environ["OMP_NUM_THREADS"] = "1"  # OpenMP's threads do not survive a fork
sys.modules["debugpy"] = None
for name in (
    *("ipykernel.kernelapp", "ipywidgets", "altair", "scipy.stats", "fairnb.metrics"),
    *("fairnb.models._engine.engine", "transformers.models.llama.modeling_llama"),
):
    importlib.import_module(name)

if os.environ.get("PRELOAD_THE_MODEL"):
    from fairnb import models
    from fairnb.publish.book import preset
    from tests.models.weights import share_the_small_model

    share_the_small_model()
    smoke = preset("smoke")
    _ = models.load_model(smoke["model"], dtype=smoke["dtype"], device="cpu", live=True).engine

# These choose a kind of progress bar when they are imported, and there is no notebook yet.
del sys.modules["tqdm.auto"], sys.modules["tqdm.autonotebook"]
gc.freeze()
