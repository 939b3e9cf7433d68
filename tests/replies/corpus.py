"""Other people's recorded replies, by row reference, and the seeded samples drawn from them."""

import random
from functools import cache

import pandas as pd

GEMINI = "responses/rocky-gemini-1.5-flash/music/top_25"
FILMS = (
    "responses/recllm-gpt-3.5/"
    "RecLLM_parsed_df_ml100k_fullInteraction_80users_nTrack10_lContext5_top3.csv"
)
LASTFM = "responses/recllm-gpt-3.5/sample_user_with_prompts_and_recommendations.csv"


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


@cache
def gemini(folder):
    """Song lists, by `file:row`."""
    return {
        f"{path.stem}:{row}": reply
        for path in sorted((folder / GEMINI).glob("*/*.csv"))
        for row, reply in enumerate(read(path)["Result"])
    }


@cache
def films(folder):
    """Film lists, by `reply column number:row`."""
    table = read(folder / FILMS).filter(like="recommendation_for")
    return {
        f"{number}:{row}": reply
        for number, column in enumerate(table)
        for row, reply in enumerate(table[column])
    }


def shuffled(replies):
    """References in a seeded order. The first 150 of each source are the evaluation sample."""
    references = sorted(replies)
    random.Random(0).shuffle(references)
    return references
