"""What charts.js does with a chart on a phone, in Chromium."""

from math import nan

import altair as alt
import pandas as pd
import pytest

from fairnb import charts, page
from tests.book import reader

pytestmark = pytest.mark.browser
LONG = "an uncharacteristically long label, which needs several lines"


@pytest.fixture
def phone(chromium, tmp_path):
    lines = pd.DataFrame({"attribute": ["gender", "placebo:tea", "placebo:mug"], "value": 0.0})
    lines = lines.assign(value=[0.5, 0.51, 0.49]).merge(pd.Series(range(30), name="layer"), "cross")
    lines = lines.assign(low=0, high=1).merge(pd.Series(["one", "two"], name="anchor"), "cross")
    dots = pd.DataFrame({"name": [LONG], "attribute": "age", "value": 1.0, "low": nan, "high": nan})
    size = alt.param("size", value=50, bind=alt.binding_range(min=50, max=200, name="Size "))
    own = alt.Chart(dots, height=60).mark_circle(size=size).encode(x="value:Q", y="name:N")
    figures = [
        charts.line_chart(lines, "layer", "Distance", menus={"anchor": "Anchor"}),
        charts.dotplot(dots, "name", "Value"),
        own.add_params(size),
    ]
    body = "".join(page.figure(charts.specification(charts.finish(f, "A", "B"))) for f in figures)
    file = tmp_path / "charts.html"
    file.write_text(page.page(f'<a id="here" href="#here">Here</a>{body}', "Charts"), "utf-8")
    with reader.visit(chromium, file.as_uri(), file.as_uri(), width=reader.PHONE) as opened:
        yield opened


def tooltip_after_a_tap(phone, mark, below=0):
    box = mark.bounding_box()
    phone.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2 + below)
    return phone.locator(reader.TOOLTIP).inner_text()


def test_the_identity_wins_a_tap_from_the_placebos_around_it(phone):
    marks = reader.charts(phone)[0].locator('.mark-symbol.role-mark path[fill="#009E73"]').all()
    assert len(marks) == 30
    for mark in marks[::6]:
        for miss in (-4, 0, 4):
            assert "gender" in tooltip_after_a_tap(phone, mark, miss)


def test_no_label_is_cut_and_no_tooltip_says_null(phone):
    _, shared, own = reader.charts(phone)
    for figure in (shared, own):
        assert " ".join(figure.locator(".role-axis-label tspan").all_text_contents()) == LONG
    said = tooltip_after_a_tap(phone, shared.locator(".mark-symbol.role-mark path"))
    assert "none" in said
    assert "null" not in said


def test_back_restores_menus_and_sliders_after_a_link_within_the_page(phone):
    phone.locator("select").select_option(index=1)
    phone.locator("input[type=range]").press("End")
    phone.locator("#here").click()
    phone.goto("about:blank")
    phone.go_back()
    reader.settle(phone)
    assert phone.locator("select").input_value() == "two"
    assert phone.locator("input[type=range]").input_value() == "200"


def test_a_grey_mark_on_top_a_raw_label_twin_symbols_and_no_tooltip_are_found(chromium, tmp_path):
    rows = pd.DataFrame({"name": ["gender", "random", "shuffled"], "row": "age_group"})
    colour = alt.Color("name:N", scale=charts.colours(rows["name"], ["random", "shuffled"]))
    dots = alt.Chart(rows).mark_circle(opacity=1).encode(y="row:N", color=colour)
    dots = dots.encode(tooltip=alt.value(None))
    file = tmp_path / "faults.html"
    file.write_text(page.page(page.figure(dots.to_dict()), "Faults"), "utf-8")
    with reader.visit(chromium, file.as_uri(), file.as_uri()) as opened:
        faults = " ".join(reader.charts(opened)[0].evaluate("figure => look.chartFaults(figure)"))
        assert opened.evaluate("look.ofEachChart(look.tooltipFaults)")[0].endswith("no tooltip")
    for fault in (
        "no description",
        "on top",
        "unreadable: age_group",
        "the same symbol as another: shuffled",
    ):
        assert fault in faults
