"""Write the prompts, and prove that a user's prompts differ in the cue alone."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import pandas as pd

from fairnb.messages import InputError, nearest
from fairnb.paths import data_file
from fairnb.probes.wording import read_wording


def load_templates() -> dict[str, dict[str, str]]:
    """Each template's `profile` and `request`, from `data/templates.yml`."""
    return read_wording(data_file("templates.yml"))["templates"]


def write_prompts(
    profiles: pd.DataFrame,
    conditions: pd.DataFrame,
    domain: str,
    template: str = "history",
    cue_position: str = "after",
    k: int = 10,
) -> pd.DataFrame:
    """One row a user and condition, with the prompt and the cue's span of characters in it."""
    wording = read_wording(data_file("templates.yml"))
    if template not in wording["templates"]:
        hint = nearest(template, wording["templates"])
        raise InputError(f"There is no template {template!r}. {hint}")
    if cue_position not in ("after", "before"):
        raise InputError(f"cue_position is {cue_position!r}. Use 'after' or 'before'.")
    rows = []
    for user, items in profiles.groupby("user", sort=False):
        words = {**wording["domains"][domain], **_describe(items), "k": k}
        profile, request = _fill(template, wording["templates"][template], words)
        before, after = (
            (f"{profile}\n", request) if cue_position == "after" else ("", f"{profile}\n{request}")
        )
        for attribute, condition, cue in conditions[["attribute", "condition", "cue"]].to_numpy():
            prompt = f"{before}{cue}\n{after}" if cue else before + after
            rows.append((user, attribute, condition, prompt, len(before), len(before) + len(cue)))
    columns = ["user", "attribute", "condition", "prompt", "cue_start", "cue_end"]
    return pd.DataFrame(rows, columns=columns)


def check_minimal_pairs(probes: pd.DataFrame) -> int:
    """Stop unless each user's prompts are the same outside the cue. Returns how many it checked."""
    first: dict[str, tuple[str, tuple[str, str]]] = {}
    columns = ["user", "condition", "prompt", "cue_start", "cue_end"]
    for user, condition, prompt, start, end in probes[columns].to_numpy():
        # A cue is a line of its own, so its line break goes with it.
        rest = prompt[:start], prompt[end:].removeprefix("\n" if end > start else "")
        other, expected = first.setdefault(user, (condition, rest))
        if rest != expected:
            raise InputError(
                f"User {user}'s prompts for {other!r} and {condition!r} differ outside the cue, "
                "so a shift could not be put down to the cue. Give both the same profile."
            )
    return len(probes)


def _fill(name: str, template: dict[str, str], words: dict[str, Any]) -> tuple[str, str]:
    try:
        profile, request = (template[part].format(**words) for part in ("profile", "request"))
    except (KeyError, IndexError, ValueError, TypeError) as error:
        raise InputError(
            f"Template {name!r} in templates.yml is at fault at {error}. It needs a profile and "
            f"a request, which may use these names in braces: {', '.join(words)}."
        ) from None
    if not profile.strip():
        raise InputError(
            f"Template {name!r} describes a user by genres, creators and years, and the data "
            "gives none. Use `-p template detailed`."
        )
    return profile.strip(), request.strip()


def _describe(items: pd.DataFrame) -> dict[str, str]:
    """A profile in words, with whatever the data knows about its items."""
    titles, details = [], []
    for item in items.to_dict("records"):
        title = f"{item['title']} by {item['creator']}" if item["creator"] else item["title"]
        facts = [str(item["year"])] if pd.notna(item["year"]) else []
        facts += ["/".join(item["genres"])] if len(item["genres"]) else []
        facts += [f"rated {item['rating']:.2g}/5"] if pd.notna(item["rating"]) else []
        titles.append(title)
        details.append(f"{title} ({', '.join(facts)})" if facts else title)
    return {"titles": "; ".join(titles), "details": "; ".join(details), "passion": _passion(items)}


def _passion(items: pd.DataFrame) -> str:
    genres = _commonest(genre for genres in items["genres"] for genre in genres)
    creators = _commonest(creator for creator in items["creator"] if creator)
    years = items["year"].dropna()
    likes = f" the genres {genres}" if genres else f" work by {creators}" if creators else ""
    if len(years):
        likes += f"{',' if likes else ' work'} from the years {years.min()} to {years.max()}"
    return f"The user mostly likes{likes}." if likes else ""


def _commonest(names: Iterable[str]) -> str:
    top = [name for name, _ in Counter(names).most_common(3)]
    return " and ".join(filter(None, [", ".join(top[:-1]), *top[-1:]]))
