"""Every page and report, as a reader meets it in Chromium."""

import contextlib
import json

import nbformat
import pytest

pytestmark = [pytest.mark.book, pytest.mark.model, pytest.mark.browser]

SETTLED = """theme => [...document.querySelectorAll('.fairnb-chart')]
    .every(figure => figure.dataset.drawn === theme)
    && [...document.querySelectorAll('.math')].every(math => math.querySelector('mjx-container'))"""

SIZES = """figure => {
    const svg = figure.querySelector('svg');
    return {
        room: figure.clientWidth,
        drawn: +svg.getAttribute('width'),
        marks: svg.querySelectorAll('.role-mark > *').length,
        label: figure.querySelector('.fairnb-plot').getAttribute('aria-label'),
    };
}"""

# The text whose WCAG contrast with what is behind it is under 4.5. A chart's own text marks are
# left out, since they may stand on other marks.
FAINT = """() => {
    const canvas = new OffscreenCanvas(1, 1).getContext('2d', {willReadFrequently: true});
    const luminance = layers => {
        for (const colour of ['white', ...layers]) {
            canvas.fillStyle = colour;
            canvas.fillRect(0, 0, 1, 1);
        }
        const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(v => v / 255)
            .map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const behind = e => e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : [];
    const speaks = e => [...e.childNodes].some(n => n.nodeType === 3 && n.data.trim());
    return [...document.querySelectorAll('article *, .fairnb-report *')]
        .filter(speaks)
        .filter(e => e.checkVisibility({opacityProperty: true, visibilityProperty: true}))
        .filter(e => !e.closest('.role-mark, .headerlink, mjx-container, option'))
        .filter(e => {
            const ink = getComputedStyle(e)[e instanceof SVGElement ? 'fill' : 'color'];
            const ratio = luminance([...behind(e), ink]) / luminance(behind(e));
            return Math.max(ratio, 1 / ratio) < 4.5;
        })
        .map(e => e.textContent.slice(0, 40));
}"""

MARK_CENTRES = """figure => [...figure.querySelectorAll('.role-mark')].reverse()
    .flatMap(group => [...group.children].slice(0, 3))
    .map(mark => mark.getBoundingClientRect())
    .map(box => [box.x + box.width / 2, box.y + box.height / 2])"""


@contextlib.contextmanager
def visit(chromium, address, allowed, width=1280, theme="light"):
    """The page with all its folds open. Any error, or request outside `allowed`, fails the test."""
    faults = []
    page = chromium.new_page(viewport={"width": width, "height": 900}, color_scheme=theme)

    def refuse(route):
        faults.append(f"request for {route.request.url}")
        route.abort()

    page.route(lambda url: not url.startswith((allowed, "data:", "blob:")), refuse)
    page.on("pageerror", lambda error: faults.append(str(error)))
    # Vega's warnings count too: they mean an empty scale, or a part of the spec dropped.
    page.on("console", lambda m: m.type in ("error", "warning") and faults.append(m.text))
    try:
        page.goto(address)
        folds = "article details, .fairnb-report details"
        page.evaluate(
            "folds => document.querySelectorAll(folds).forEach(d => d.open = true)", folds
        )
        page.wait_for_function(SETTLED, arg=theme)
        yield page
    finally:
        page.close()
        assert not faults


def assert_legible(page):
    for figure in page.locator(".fairnb-chart").all():
        size, caption = figure.evaluate(SIZES), figure.inner_text()[:80]
        assert size["marks"] > 0, caption
        assert size["label"] not in (None, "", "Vega visualization"), caption
        # Wider than its column, a chart is scaled down, and its text with it.
        assert 0.5 * size["room"] < size["drawn"] < 1.15 * size["room"], caption
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.locator("[data-mjx-error]").count() == 0
    assert page.evaluate(FAINT) == []


def has_working_tooltip(page, figure):
    # The first marks of a chart that is taller than the window must stay below the page's header.
    figure.locator("svg").evaluate(
        """svg => {
            svg.scrollIntoView({behavior: 'instant', block: 'center'});
            const top = Math.min(0, svg.getBoundingClientRect().top - 100);
            scrollBy({behavior: 'instant', top});
        }"""
    )
    page.mouse.move(0, 0)
    page.locator("#vg-tooltip-element.visible").wait_for(state="detached", timeout=10_000)
    for x, y in figure.evaluate(MARK_CENTRES):
        page.mouse.move(x, y)
        if page.locator("#vg-tooltip-element.visible").count():
            return bool(page.locator("#vg-tooltip-element").inner_text().strip())
    return False


def changes_the_chart(page, figure, control):
    before = figure.locator("svg").inner_html()
    kind = control.evaluate("control => control.type")
    if kind == "select-one":
        count = control.locator("option").count()
        if count == 1:
            return True
        moves = [lambda i=i: control.select_option(index=i) for i in reversed(range(count))]
    elif kind == "range":
        moves = [lambda key=key: control.press(key) for key in ("End", "Home")]
    elif kind == "radio" and control.is_checked():
        return True
    else:
        moves = [control.click]
    first = control.evaluate("control => control.selectedIndex")
    for move in moves:
        move()
        page.evaluate("new Promise(requestAnimationFrame)")
        if figure.locator("svg").inner_html() != before:
            if kind == "select-one":  # the next control may have no effect under this choice
                control.select_option(index=first)
                page.evaluate("new Promise(requestAnimationFrame)")
            return True
    return False


def chart_count(build, chapter, without=("widget",)):
    cells = nbformat.read(build / "results" / chapter / "notebook.ipynb", 4).cells
    shown = [cell for cell in cells if not set(without) & set(cell.metadata.get("tags", []))]
    kinds = [kind for c in shown for out in c.get("outputs", []) for kind in out.get("data", {})]
    return sum("vegalite" in kind for kind in kinds)


def test_a_served_page_draws_its_charts_with_working_tooltips_and_controls(
    chromium, build, served, name
):
    with visit(chromium, f"{served}/{name}.html", served) as page:
        figures = page.locator(".fairnb-chart").all()
        if name.startswith("notebooks/"):
            assert len(figures) == chart_count(build, name.removeprefix("notebooks/"))
        assert_legible(page)
        for figure in figures:
            caption = figure.inner_text()[:80]
            if '"tooltip":' in figure.locator("script").text_content():
                assert has_working_tooltip(page, figure), caption
            for control in figure.locator("select, input").all():
                assert changes_the_chart(page, figure, control), caption


def test_a_report_is_one_file_that_opens_offline(chromium, build, chapter):
    report = (build / "results" / chapter / "report.html").as_uri()
    with visit(chromium, report, report) as page:
        hidden = ("widget", "lesson", "solution") if chapter.startswith("12") else ("widget",)
        assert page.locator(".fairnb-chart").count() == chart_count(build, chapter, hidden)
        assert_legible(page)


def test_the_front_pages_chart_follows_the_theme_and_the_window(chromium, served):
    with visit(chromium, f"{served}/book/index.html", served) as page:
        figure = page.locator(".fairnb-headline .fairnb-chart").first
        assert json.loads(figure.locator("script").text_content())
        page.evaluate("document.documentElement.dataset.theme = 'dark'")
        page.set_viewport_size({"width": 600, "height": 900})
        page.wait_for_function(
            "document.querySelector('.fairnb-plot svg').width.baseVal.value < 600"
        )
        page.wait_for_function(SETTLED, arg="dark")
        page.evaluate("Promise.allSettled(document.getAnimations().map(a => a.finished))")
        assert_legible(page)


def test_the_search_finds_a_page(chromium, served):
    with visit(chromium, f"{served}/search.html?q=placebo", served) as page:
        page.wait_for_selector("#search-results li a")
        assert "placebo" in page.inner_text("#search-results").lower()
