"""Interaction data: one reader a format, downloads, and the temporal split."""

from fairnb.datasets.dataset import DOMAINS, Dataset
from fairnb.datasets.files import read_table, write_csv
from fairnb.datasets.load import load_dataset
from fairnb.datasets.splits import Split, split
from fairnb.datasets.table import Table

__all__ = [
    "DOMAINS",
    "Dataset",
    "Split",
    "Table",
    "load_dataset",
    "read_table",
    "split",
    "write_csv",
]
