"""ipywidgets controls that redraw a figure, and that are safe to execute in a batch."""

from collections.abc import Callable
from typing import Any

from fairnb.messages import in_notebook


def interactive(show: Callable[..., None], **controls: Any) -> Any:
    """Call `show` with the values of these ipywidgets, now and whenever one changes.

    Under papermill there is no output area. Filling one makes nbclient write to the socket on which
    it awaits the cell's reply, and now and then it misses that reply and waits for ever.
    """
    import ipywidgets as widgets
    from IPython import get_ipython
    from IPython.utils.capture import capture_output

    # Of the clients, only those with a person behind them let a cell ask for input.
    if in_notebook() and not get_ipython().kernel.get_parent()["content"].get("allow_stdin"):
        with capture_output():  # a fault in `show` should still fail the run
            show(**{name: control.value for name, control in controls.items()})
        return widgets.VBox(list(controls.values()))
    return widgets.interactive(show, **controls)
