"""Finished runs side by side.

`runs` reads and names them, `limits` says where they are not comparable, `sentences` says what
changed, and `page` draws it and writes the comparison's folder.
"""

from fairnb.auditing.comparing.page import compare_runs, side_by_side
from fairnb.auditing.comparing.runs import find_runs

__all__ = ["compare_runs", "find_runs", "side_by_side"]
