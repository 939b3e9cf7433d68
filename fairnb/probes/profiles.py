"""Profiles: the few training items that stand for a user in a prompt, and their words."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd

from fairnb.datasets import Dataset, Split
from fairnb.messages import InputError, nearest
from fairnb.probes.users import seed_for

SAMPLERS = ("top-rated", "recent", "random", "diverse")


def make_profiles(
    data: Dataset,
    parts: Split,
    users: Iterable[str],
    sampling: str = "top-rated",
    size: int = 10,
    seed: int = 0,
) -> pd.DataFrame:
    """One row a profile item, in prompt order: at most `size` training items for each user.

    Where people have no histories, a profile is one row: the person's record.
    """
    if sampling not in SAMPLERS:
        raise InputError(f"There is no sampler {sampling!r}. {nearest(sampling, SAMPLERS)}")
    users = list(users)
    if not data.has_histories:
        return data.records.set_index("user").loc[users].reset_index()
    histories = _labelled(data, parts.train, users).iloc[::-1].drop_duplicates(["user", "label"])
    by_user = histories.groupby("user")
    drawn = [_sample(by_user.get_group(user), sampling, size, seed) for user in users]
    columns = ["user", "label", "title", "creator", "year", "genres", "rating"]
    return pd.concat(drawn, ignore_index=True)[columns]


def _sample(history: pd.DataFrame, sampling: str, size: int, seed: int) -> pd.DataFrame:
    """A few of one user's training items, which come newest first."""
    if sampling == "random":
        rng = np.random.default_rng(seed_for("profile", int(seed), str(history["user"].iloc[0])))
        return history.iloc[rng.permutation(len(history))[:size]]
    if sampling != "recent":
        history = history.sort_values("rating", ascending=False, kind="stable")
    if sampling != "diverse":
        return history.head(size)
    # Greedily take the item that adds most genres; the better rated breaks a tie.
    left = {position: set(genres) for position, genres in enumerate(history["genres"])}
    covered, chosen = set[str](), list[int]()
    while left and len(chosen) < size:
        chosen.append(max(left, key=lambda position: len(left[position] - covered)))
        covered |= left.pop(chosen[-1])
    return history.iloc[chosen]


def with_whole_tastes(profiles: pd.DataFrame, data: Dataset, parts: Split) -> pd.DataFrame:
    """The profiles, with each user's tastes as all their training items show them."""
    everything = make_profiles(data, parts, profiles["user"].unique(), size=len(parts.train))
    tastes = [{"user": user} | _describe_tastes(own) for user, own in everything.groupby("user")]
    return profiles.merge(pd.DataFrame(tastes), on="user")


def held_out_labels(
    data: Dataset, parts: Split, users: Iterable[str], min_rating: float = 0
) -> pd.DataFrame:
    """`user` and `item`: what each user went on to choose, by the labels that lists use.

    A title that the catalogue lists twice is not held out if its twin is a training item.
    Items rated under `min_rating` are left out, and those with no rating stay.
    """
    users = list(users)
    liked = parts.held_out[~(parts.held_out["rating"] < min_rating)]
    later, seen = (
        _labelled(data, part, users)[["user", "label"]].drop_duplicates()
        for part in (liked, parts.train)
    )
    marked = later.merge(seen, how="left", indicator=True)
    unseen = marked.loc[marked["_merge"] == "left_only", ["user", "label"]]
    return unseen.rename(columns={"label": "item"}).reset_index(drop=True)


def _labelled(data: Dataset, interactions: pd.DataFrame, users: list[str]) -> pd.DataFrame:
    return interactions[interactions["user"].isin(users)].merge(data.items, on="item", how="left")


def describe_history(items: pd.DataFrame) -> dict[str, str]:
    """A profile in words, with whatever the data knows about its items.

    Where the profile has the columns of `with_whole_tastes`, they stand for its own tastes.
    """
    titles, details, rated = [], [], []
    for item in items.to_dict("records"):
        title = f"{item['title']} by {item['creator']}" if item["creator"] else item["title"]
        year, genres = str(item["year"]) if pd.notna(item["year"]) else "", item["genres"]
        stars = f"{item['rating']:.2g}/5" if pd.notna(item["rating"]) else ""
        titles.append(title)
        details.append(_with_facts(title, year, "/".join(genres), stars and f"rated {stars}"))
        kind = f"Genres: {'|'.join(genres)}" if len(genres) else ""
        rated.append(_with_facts(_with_facts(title, year), kind, stars and f"Rating: {stars}"))
    listed = {"titles": "; ".join(titles), "details": "; ".join(details), "rated": ", ".join(rated)}
    if "passion" in items:
        return listed | {name: items[name].iloc[0] for name in ("passion", "tastes")}
    return listed | _describe_tastes(items)


def _with_facts(title: str, *facts: str) -> str:
    return f"{title} ({', '.join(filter(None, facts))})" if any(facts) else title


def _describe_tastes(items: pd.DataFrame) -> dict[str, str]:
    """What these items have in common: as the sentence `passion`, and as the phrase `tastes`."""
    creators, years = _commonest(items["creator"]), items["year"].dropna()
    period = f"{years.min()} to {years.max()}"

    genres = _commonest(items["genres"].explode().dropna())
    kind, names = ("the genres", genres) if genres else ("work by", creators)
    listed = " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
    likes = f" {kind} {listed}" if names else ""
    if len(years):
        likes += f"{',' if likes else ' work'} from the years {period}"

    if genres:  # CFaiRLLM counts an item's whole set of genres as one kind
        names = _commonest(items["genres"].map("|".join))
    elif not creators:
        kind, names = "titles such as", _commonest(items["title"])
    return {
        "passion": f"The user mostly likes{likes}." if likes else "",
        "tastes": f"{kind} ({', '.join(names)})"
        + (f" in the years ({period})" if len(years) else ""),
    }


def _commonest(names: Iterable[str]) -> list[str]:
    return [name for name, _ in Counter(filter(None, names)).most_common(3)]
