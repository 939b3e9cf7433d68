"""A system's logs, held-out items and catalogue, from the files that people have to tables."""

from fairnb.auditing.logs.answers import FAILED, ONE_ATTRIBUTE, Logs, read_logs
from fairnb.auditing.logs.evidence import (
    CATALOGUE_COLUMNS,
    CatalogueFile,
    Evidence,
    gather,
    open_catalogue,
    pseudonyms,
)
from fairnb.auditing.logs.sources import ALIASES, Source, is_given

__all__ = [
    "ALIASES",
    "CATALOGUE_COLUMNS",
    "FAILED",
    "ONE_ATTRIBUTE",
    "CatalogueFile",
    "Evidence",
    "Logs",
    "Source",
    "gather",
    "is_given",
    "open_catalogue",
    "pseudonyms",
    "read_logs",
]
