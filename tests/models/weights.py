"""The small real model's weights and tokenizer, loaded once in a process."""

from fairnb.models._engine import engine
from fairnb.models.checkpoints import Checkpoint
from tests.models.tiny import SMALL

LOADED = {}


def once(load):
    """A tiny model is still loaded anew each time, since tests alter those."""

    def load_once(files, *options):
        if files.name != SMALL:
            return load(files, *options)
        if (key := (load, files.revision, *options)) not in LOADED:
            LOADED[key] = load(files, *options)
        return LOADED[key]

    return load_once


def share_the_small_model(replace=setattr):
    replace(engine, "start", once(engine.start))
    replace(Checkpoint.tokenizer, "func", once(Checkpoint.tokenizer.func))
