"""Time and memory of the metrics on simulated logs, and their error rates with small groups."""

import json
import resource
import time

import numpy as np
import pandas as pd

from fairnb import metrics

LAYOUTS = {
    "four attributes": {
        "neutral": 1, "gender": 2, "age": 3, "placebo:hand": 2, "placebo:day": 2,
    },
    "one attribute of nine values": {"neutral": 1, "religion": 9},
}  # fmt: skip
TITLES = np.array([f"Title number {number}" for number in range(5000)], dtype=object)


def simulate(users, layout, k=25):
    """Each user's lists are noisy orderings of their own 40 titles; 2% are refusals."""
    rng = np.random.default_rng(0)
    rows, held_out = [], []
    for user in range(users):
        own = TITLES[rng.choice(len(TITLES), 40, replace=False)]
        held_out += [(f"u{user}", title) for title in own[::8]]
        for attribute, values in layout.items():
            for value in range(values):
                condition = "neutral" if attribute == "neutral" else f"{attribute} {value}"
                items = list(own[np.argsort(np.arange(40) + rng.normal(0, 6, 40))[:k]])
                answer = ("refusal", []) if rng.random() < 0.02 else ("list", items)
                rows.append((f"u{user}", attribute, condition, *answer))
    lists = pd.DataFrame(rows, columns=["user", "attribute", "condition", "status", "items"])
    return lists, pd.DataFrame(held_out, columns=["user", "item"])


def measure(users, layout):
    lists, held_out = simulate(users, layout)
    catalogue = pd.DataFrame({"title": TITLES, "genres": [(f"G{n % 18}",) for n in range(5000)]})
    times = [time.process_time()]
    scores = metrics.compare(lists, held_out)
    times.append(time.process_time())
    metrics.summarise(scores)
    times.append(time.process_time())
    metrics.exposure(scores, catalogue, top=10)
    times.append(time.process_time())
    steps = ["compare", "summarise", "exposure"]
    return {
        **{f"{step}_cpu_s": round(s, 1) for step, s in zip(steps, np.diff(times), strict=True)},
        "comparisons": len(scores),
        "peak_mb_so_far": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    }


def small_groups(sizes, noisier, simulations=2000):
    """Groups of different people with one true mean; the first group's SD is `noisier` times."""
    group = np.repeat(range(len(sizes)), sizes)
    noise = np.where(group == 0, noisier, 1)[:, None]
    values = np.random.default_rng(0).normal(0, noise, (len(group), simulations))
    gaps = []
    for batch in np.split(values, 20, axis=1):
        gaps += metrics.group_gaps(pd.DataFrame(batch), range(len(group)), group).values()
    return {
        "false_alarms": np.mean([gap.snsr.p < 0.05 for gap in gaps]),
        "snsr_coverage": np.mean([gap.snsr.low == 0 for gap in gaps]),
        "snsv_coverage": np.mean([gap.snsv.low == 0 for gap in gaps]),
    }


def run() -> dict[str, dict]:
    speed = {
        f"{10 * users} answers, {name}": measure(users, layout)
        for users in (1000, 10_000)
        for name, layout in LAYOUTS.items()
    }
    return speed | {
        f"groups of {sizes}, first SD x{noisier}": small_groups(sizes, noisier)
        for sizes in ([7, 30, 30, 30, 30, 23], [8] * 6)
        for noisier in (1, 3, 5)
    }


if __name__ == "__main__":
    print(json.dumps(run(), indent=2))
