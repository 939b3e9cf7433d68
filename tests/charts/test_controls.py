import nbformat
import pytest
from nbclient import NotebookClient


@pytest.mark.book
def test_a_batch_run_calls_the_function_and_makes_no_output_widget():
    source = """
import ipywidgets
from fairnb.charts.controls import interactive
seen = []
display(interactive(lambda x: seen.append(x), x=ipywidgets.IntSlider(3)))
assert seen == [3]
"""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)])
    NotebookClient(notebook, timeout=120).execute()
    [stored] = notebook.metadata["widgets"].values()
    kinds = {model["model_name"] for model in stored["state"].values()}
    assert "IntSliderModel" in kinds
    assert "OutputModel" not in kinds
