"""The counterpart of `fairnb.messages.InputError`."""


class RunError(RuntimeError):
    """A run or build failed for a reason other than bad input. The command exits with 1."""
