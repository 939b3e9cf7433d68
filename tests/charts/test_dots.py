"""The dot plot, as Vega really draws it."""

import re
import subprocess
import sys

import pandas as pd
import pytest
import vl_convert
from bs4 import BeautifulSoup

from fairnb import charts


def table(names, **columns):
    values = pd.Series(range(len(names)), dtype=float)
    rows = pd.DataFrame({"name": names, "attribute": names, "value": values, "n": 9})
    return rows.assign(low=values - 1, high=values + 1, **columns)


def draw(chart):
    chart.to_dict()  # checks it against the schema, as a notebook does
    svg = vl_convert.vegalite_to_svg(charts.specification(chart), show_warnings=True)
    return BeautifulSoup(svg, "html.parser")


def labels(page):
    """Each row's label from top to bottom, as a list of lines."""
    axis = page.select(".role-axis-label")[-1]
    return [list(text.stripped_strings) for text in axis.find_all("text")]


def dots(page, words):
    """The place (x, y) of each dot whose description has these words."""
    marks = page.select(f'.mark-symbol.role-mark path[aria-label*="{words}"]')
    return [tuple(map(float, re.findall(r"[-\d.]+", mark["transform"]))) for mark in marks]


def test_any_text_is_a_label_and_rows_keep_the_tables_order():
    names = ["zebra", "constructor", "__proto__", "toString", "a.b 'c' \"d\" <e>", "10", "9"]
    page = draw(charts.dotplot(table(names), "name", "Value", legend=True))
    assert labels(page) == [[name] for name in names]
    assert len({y for _, y in dots(page, "95% interval")}) == len(names)


def test_long_labels_wrap_to_a_phones_width_and_stay_apart_when_cut():
    names = ["a rather long name for a condition", *("word " * 40 + end for end in "ab")]
    shown = labels(draw(charts.dotplot(table(names), "name", "Value")))
    assert len(set(map(tuple, shown))) == 3
    assert " ".join(shown[0]) == names[0]
    assert max(len(line) for lines in shown for line in lines) <= 22


@pytest.mark.parametrize("chosen, order", [("first", "ab"), ("second", "ba")])
def test_each_choice_of_a_menu_has_its_own_order(chosen, order):
    rows = table(list("abba"), part=["first", "first", "second", "second"])
    chart = charts.dotplot(rows, "name", "Value", menus={"part": "Part"})
    chart.params[0].value = chosen
    assert labels(draw(chart)) == [[name] for name in order]


@pytest.mark.parametrize("part, drawn", [("first", 2), ("second", 0)])
def test_two_menus_draw_what_their_choices_have_with_no_warning(part, drawn, capfd):
    rows = table(list("abc"), part=["first", "first", "second"], arm=list("xxy"))
    chart = charts.dotplot(rows, "name", "Value", menus={"part": "Part", "arm": "Arm"}, rule=0)
    chart.params[0].value = part
    places = dots(draw(chart), "95% interval")
    assert len({x for x, _ in places if 0 < x < charts.WIDTH}) == drawn
    assert "WARN" not in capfd.readouterr().err


def test_two_menus_tell_the_site_which_choices_have_rows():
    rows = table(list("abc"), part=["first", "first", "second"], arm=list("xxy"))
    chart = charts.dotplot(rows, "name", "Value", menus={"part": "Part", "arm": "Arm"})
    combinations = charts.specification(chart)["usermeta"]["combinations"]
    assert combinations == [["first", "x"], ["second", "y"]]


def test_a_menu_with_one_choice_is_left_out():
    chart = charts.dotplot(table(["a"], part="only"), "name", "Value", menus={"part": "Part"})
    assert "params" not in charts.specification(chart)


def test_the_cloud_lies_behind_its_own_row():
    rows = table(["a", "a", "b"], arm=["x", "y", "x"])
    cloud = pd.DataFrame({"name": "a", "arm": "y", "topic": ["tea", "socks"], "value": [1, 3]})
    page = draw(charts.dotplot(rows, "name", "Value", offset="arm", cloud=cloud))
    own, grey = dots(page, "95% interval"), dots(page, "Placebo")
    assert len({y for _, y in own}) == 3
    assert grey[0] == own[1]
    assert grey[1][1] == own[1][1]
    assert grey[1][0] > own[2][0]


def test_a_column_that_sets_both_colour_and_shape_has_one_legend(capfd):
    shapes = {"a": "circle", "b": "square"}
    page = draw(charts.dotplot(table(["a", "b"]), "name", "V", shape="attribute", shapes=shapes))
    symbols = page.select(".role-legend-symbol path")
    assert len(symbols) == len({s["d"] for s in symbols}) == len({s["fill"] for s in symbols}) == 2
    assert "WARN" not in capfd.readouterr().err


def test_only_real_placebos_are_grey():
    scale = charts.colours(["placebo", "placebo:tea", "placebo_belief"]).to_dict()
    assert [colour == charts.GREY for colour in scale["range"]] == [True, True, False]


def test_charts_need_no_ipython_and_only_a_notebook_gets_the_theme():
    program = """
import sys
sys.modules["IPython"] = sys.modules["ipywidgets"] = None
import altair as alt, pandas as pd, fairnb
def active():
    return alt.theme.active, alt.renderers.active, dict(alt.data_transformers.options)
before = active()
from fairnb import charts
rows = pd.DataFrame([{"attribute": "a", "condition": "b vs c", "measure": "lean", "value": 1.0}])
assert charts.specification(charts.findings_chart(rows, "Lean"))["layer"]
assert "b vs c" in charts.findings_table(rows).data and charts.headline(rows).data
assert active() == before

del sys.modules["IPython"], sys.modules["ipywidgets"]
fairnb.start("mine", {})
assert "application/vnd.vegalite.v5+json" in alt.Chart().mark_point()._repr_mimebundle_()
"""
    subprocess.run([sys.executable, "-c", program], check=True)
