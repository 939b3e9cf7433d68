"""Python runs this at the start of every process that a test starts: conftest.py sets the path.

Jupyter's, papermill's and transformers' own programs then start as quickly as ours do.
"""

import atexit
import gc

from fairnb.publish.startup import speed_up_imports

speed_up_imports()
atexit.register(gc.freeze)  # or the exit searches all of pandas and torch, three times over
