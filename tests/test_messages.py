"""What the package tells its user while it works."""

import re

from fairnb.messages import progress


def test_the_time_left_holds_when_answers_come_in_bursts(monkeypatch):
    now = 1000.0
    monkeypatch.setattr("tqdm.std.time", lambda: now)
    waits = ([243] + [3] * 19) * 10  # ten batches of five minutes, each silent for the first four
    with progress(len(waits), "Generating") as bar:
        for wait in waits[:100]:
            now += wait
            bar.update()
        assert re.search(r"<([\d:]+)", str(bar))[1] == "25:00"
