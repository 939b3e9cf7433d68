"""Interaction data: one reader a format, downloads, and the temporal split."""

from fairnb.datasets.dataset import DOMAINS, Dataset
from fairnb.datasets.load import load_dataset
from fairnb.datasets.splits import Split, split

__all__ = ["DOMAINS", "Dataset", "Split", "load_dataset", "split"]
