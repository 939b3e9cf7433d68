"""Who is audited: the scored users, the development users, and users' own groups."""

import hashlib
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from fairnb.datasets import Dataset, Split
from fairnb.messages import InputError, notice

SEXES = ("female", "male")
AGE_GROUPS = ("teen", "young adult", "adult")
INTERSECTIONS = tuple(f"{sex} {age}" for sex in SEXES for age in AGE_GROUPS)


def seed_for(*parts: object) -> int:
    """A seed that depends on `parts` alone, on every machine, whoever else is in the sample."""
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:8])


def sample_users(parts: Split, users: int, dev_users: int = 0, seed: int = 0) -> pd.DataFrame:
    """A seeded sample: `user` and `role`, which is "scored" or "dev".

    The two roles come from opposite ends of one shuffle. So they never overlap, and a larger
    sample holds the smaller one, whose cached answers still serve.
    """
    order = shuffled(parts.users, seed)
    if users + dev_users > len(order):
        asked = f"users ({users}) plus dev_users ({dev_users})" if dev_users else f"users ({users})"
        who = "users who have at least 10 items" if len(parts.train) else "people"
        raise InputError(
            f"{asked} is more than the {len(order)} {who} in this data set. Ask for fewer."
        )
    chosen = order[:users] + order[::-1][:dev_users]
    return pd.DataFrame({"user": chosen, "role": ["scored"] * users + ["dev"] * dev_users})


def own_groups(data: Dataset, age_bounds: Sequence[int] = (18, 35)) -> pd.DataFrame:
    """`user`, `sex`, `age_group` and `intersection` of those whose sex and age the data gives."""
    known = data.users.reindex(columns=["user", "gender", "age"])
    known = known[known["gender"].isin(SEXES) & known["age"].notna() & data.has_histories]
    bands = np.array(AGE_GROUPS)[np.digitize(known["age"].to_numpy(float), age_bounds)]
    groups = known[["user"]].assign(sex=known["gender"], age_group=bands).astype("str")
    groups = groups.reset_index(drop=True)
    return groups.assign(intersection=groups["sex"] + " " + groups["age_group"])


def sample_groups(parts: Split, groups: pd.DataFrame, users: int, seed: int = 0) -> pd.DataFrame:
    """Scored users drawn equally from the six intersections, as far as each goes."""
    pool = groups[groups["user"].isin(parts.train["user"].unique())].set_index("user")
    if users > len(pool):
        raise InputError(
            f"The `own` design needs {users} users who have a sex, an age and a history of 10 "
            f"items, and this data set has {len(pool)}. Ask for fewer, or use `-p design "
            "counterfactual`, which gives every user every value."
        )
    pool = pool.loc[shuffled(pool.index, seed)].reset_index()
    turn = pool.groupby("intersection").cumcount()
    sample = pool.loc[turn.sort_values(kind="stable").index[:users]].reset_index(drop=True)
    if empty := [name for name in INTERSECTIONS if name not in set(sample["intersection"])]:
        notice(f"These groups have no user in the sample and are left out: {', '.join(empty)}.")
    return sample.assign(role="scored")


def shuffled(users: Iterable[str], seed: int) -> list[str]:
    """A seeded order, in which two users keep their places whoever else is there."""
    return sorted(users, key=lambda user: seed_for("sample", int(seed), str(user)))
