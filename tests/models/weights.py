"""A real model's weights, loaded once in a process."""

from fairnb.models._engine.engine import start
from tests.models.tiny import SMALL

ENGINES = {}


def start_once(files, *options):
    """To stand in for `engine.start`. A tiny model is loaded anew, since tests alter those."""
    if files.name != SMALL:
        return start(files, *options)
    if (key := (files.revision, *options)) not in ENGINES:
        ENGINES[key] = start(files, *options)
    return ENGINES[key]
