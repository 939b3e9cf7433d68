"""What a reader does with a page or a report, and what must hold each time."""

import contextlib
import functools
import re
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

PHONE = 390
DESK = 1280
HEIGHT = 800
TOOLTIP = "#vg-tooltip-element.visible"
# A page of each kind, for the checks that depend on how a page is made more than on what it says.
KINDS = [
    "book/index",  # a headline
    "notebooks/01_probes",  # prompts, columns and marks
    "notebooks/04_quadrants",  # formulas, menus and sliders
    "notebooks/11_benchmark",  # wide tables, and menus that depend on one another
    "book/glossary",
    "book/guide/gate",  # prose, code and tables
    "book/guide/parameters",  # a directive's table
    "book/guide/api",
]
REPORTS = {"04_quadrants": "lesson", "12_your_own_audit": "audit"}


@functools.cache
def _tab(chromium, has_touch):
    """One serves page after page, as a reader's does, and so keeps the theme's files parsed."""
    page = chromium.new_page(has_touch=has_touch)
    page.add_init_script(path=Path(__file__).with_name("looking.js"))
    page.add_init_script("try { localStorage.clear() } catch {}")  # the last search's words
    return page


@contextlib.contextmanager
def visit(chromium, address, allowed, width=DESK, theme="light", folds_open=True):
    """The page, once drawn. Any error, or request outside `allowed`, fails the test."""
    faults, page = [], _tab(chromium, width == PHONE)
    page.set_viewport_size({"width": width, "height": HEIGHT})
    page.emulate_media(media="screen", color_scheme=theme, reduced_motion="reduce")

    def refuse(route):
        faults.append(f"request for {route.request.url}")
        route.abort()

    listeners = {
        "pageerror": lambda error: faults.append(str(error)),
        # Vega's warnings count too: they mean an empty scale, or a part of the spec dropped.
        "console": lambda said: said.type in ("error", "warning") and faults.append(said.text),
    }
    for event, listener in listeners.items():
        page.on(event, listener)
    page.route(re.compile(f"^(?!{re.escape(allowed)}|data:|blob:)"), refuse)
    try:
        page.goto(address)
        if folds_open:
            unfold(page)
        yield page
    finally:
        page.goto("about:blank")
        page.mouse.move(0, 0)
        page.unroute_all()
        for event, listener in listeners.items():
            page.remove_listener(event, listener)
        assert not faults


def unfold(page):
    folds = "article details, .fairnb-report details"
    page.evaluate("folds => document.querySelectorAll(folds).forEach(d => d.open = true)", folds)
    settle(page)
    next_frames(page)


def move_to_a_desk_by_day(page):
    page.emulate_media(color_scheme="light")
    page.set_viewport_size({"width": DESK, "height": HEIGHT})
    page.wait_for_function("document.documentElement.dataset.theme == 'light'")
    page.evaluate("document.getAnimations().forEach(transition => transition.finish())")
    next_frames(page)
    settle(page)


def next_frames(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def settle(page):
    page.wait_for_function("look.settled()")


def charts(page):
    return page.locator(".fairnb-chart").all()


def caption(figure):
    return figure.inner_text()[:80]


def assert_legible(page):
    assert page.evaluate("look.ofEachChart(look.chartFaults)") == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.locator("[data-mjx-error]").count() == 0
    assert page.evaluate("look.pageFaults()") == []


def assert_chart_is_legible(figure):
    assert figure.evaluate("figure => look.chartFaults(figure)") == [], caption(figure)


def serious_faults(page, content):
    """What axe-core finds in our own `content`. The theme's frame around it is not ours."""
    options = {
        "resultTypes": ["violations"],
        # assert_legible measures contrast itself, in both themes, in a small part of axe's time.
        "rules": {"color-contrast": {"enabled": False}},
        "preload": False,  # it would look for the theme's imported style sheets in the wrong folder
    }
    return [
        f"{violation['id']}: {node['html'][:150]}"
        for violation in Axe().run(page, content, options).response["violations"]
        for node in violation["nodes"]
        if node["impact"] in ("serious", "critical")
    ]


def assert_tooltips_show(page):
    """Under the mouse or, on a phone, after a tap: whole, and until the reader moves on."""
    is_phone = page.viewport_size["width"] == PHONE
    point = page.touchscreen.tap if is_phone else page.mouse.move
    for figure in charts(page):
        if '"tooltip":' not in figure.locator("script").text_content():
            continue
        figure.evaluate("figure => look.bringIntoView(figure)")
        point(1, HEIGHT / 2)
        page.locator(TOOLTIP).wait_for(state="detached", timeout=10_000)
        for x, y in figure.evaluate("figure => look.markCentres(figure)"):
            point(x, y)
            if page.locator(TOOLTIP).count():
                break
        next_frames(page)
        assert page.locator(TOOLTIP).count(), caption(figure)
        assert page.locator(TOOLTIP).inner_text().strip(), caption(figure)
        box = page.locator(TOOLTIP).bounding_box()
        assert 0 <= box["x"] <= page.viewport_size["width"] - box["width"], caption(figure)


def assert_controls_work(page):
    """Each changes its chart, which stays legible and keeps its rows in order."""
    for figure in page.locator(".fairnb-chart:has(select, input)").all():
        for menu in figure.locator("select").all():
            assert _menu_changes_the_chart(page, figure, menu), caption(figure)
        for control in figure.locator("input").all():
            assert _input_changes_the_chart(page, figure, control), caption(figure)


def assert_the_last_choices_are_legible(page):
    for figure in page.locator(".fairnb-chart:has(select, input[type=range])").all():
        for menu in figure.locator("select").all():
            _choose(page, menu, _offered(menu)[-1])
        for slider in figure.locator("input[type=range]").all():
            slider.press("End")
        assert_chart_is_legible(figure)


def assert_back_restores_the_choices(page):
    """Choose, follow a link within the page, leave and come back: all is as it was left."""
    controls = page.locator(".fairnb-chart :is(select, input[type=range])").all()
    if not controls:
        return
    assert_the_last_choices_are_legible(page)

    def state():
        return [each.input_value() for each in controls], [_content(f) for f in charts(page)]

    left = state()
    page.evaluate("location.hash = 'exercises'")
    page.goto("about:blank")
    page.go_back()
    unfold(page)
    assert state() == left


def assert_on_first_screen(part):
    box, screen = part.bounding_box(), part.page.viewport_size
    assert 0 <= box["x"] <= screen["width"] - box["width"], part.inner_text()
    assert 0 <= box["y"] <= screen["height"] - box["height"], part.inner_text()


def assert_a_phone_can_move_on(page):
    """The drawer of sections closes on a choice, and the links to other pages are on the screen."""
    for link in page.locator(".prev-next-area a").all():
        box = link.bounding_box()
        assert 0 <= box["x"] <= PHONE - box["width"]
        assert link.evaluate("link => link.scrollWidth <= link.clientWidth")
    sections = page.locator(".bd-toc-nav a")
    if sections.count():
        page.locator(".secondary-toggle:visible").tap()
        sections.first.tap()
        expect(sections.first).not_to_be_in_viewport()


def assert_prints_legibly(page):
    """On white paper, whatever the screen's theme, which is back afterwards."""
    theme = "document.documentElement.dataset.theme"
    on_screen = page.evaluate(theme)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert page.evaluate("look.faintText()") == []
    marks = (
        "[...document.querySelectorAll('mark')].map(m => getComputedStyle(m).textDecorationLine)"
    )
    assert set(page.evaluate(marks)) <= {"underline"}
    page.emulate_media(media="screen")
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert page.evaluate(theme) == on_screen


def _content(figure):
    return figure.evaluate("figure => look.content(figure)")


def _offered(menu):
    return menu.evaluate("menu => [...menu.options].filter(o => !o.disabled).map(o => o.index)")


def _choose(page, menu, index):
    menu.select_option(index=index)
    settle(page)


def _menu_changes_the_chart(page, figure, menu):
    first = menu.evaluate("menu => menu.selectedIndex")
    others = [index for index in reversed(_offered(menu)) if index != first]
    before = _content(figure)
    for index in others:
        _choose(page, menu, index)
        if (after := _content(figure)) != before:
            assert_chart_is_legible(figure)
            # A dot plot's rows are keyed by their place in the table.
            keyed = [rows for rows in after["rows"] if rows[0][:5].isdigit() and "\n" in rows[0]]
            assert keyed == list(map(sorted, keyed)), caption(figure)
            _choose(page, menu, first)  # the next control may have no effect under this choice
            return True
    return not others


def _input_changes_the_chart(page, figure, control):
    before = figure.locator("svg").inner_html()
    kind = control.evaluate("control => control.type")
    if kind == "radio" and control.is_checked():
        return True
    for key in ("End", "Home") if kind == "range" else ("Space",):
        control.press(key)
        page.evaluate("new Promise(requestAnimationFrame)")
        if figure.locator("svg").inner_html() != before:
            return True
    return False
