"""Every page and report, as a reader meets it in Chromium."""

import json
import re

import nbformat
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from fairnb.page import vega
from tests.book import reader
from tests.book.reader import DESK, KINDS, PHONE, REPORTS, visit

pytestmark = [pytest.mark.book, pytest.mark.model, pytest.mark.browser]
AUDIT = "12_your_own_audit"
CHART = r'(?s)<figure class="fairnb-chart">(.*?)<script.*?>(.*?)</script></figure>'


def chart_count(build, chapter):
    """The charts of a chapter's page. That of the headline also opens the page."""
    count = 0
    for cell in nbformat.read(build / "results" / chapter / "notebook.ipynb", 4).cells:
        tags = set(cell.metadata.get("tags", []))
        if not tags & {"widget", "answer", "check", "remove-cell", "remove-output"}:
            kinds = [kind for out in cell.get("outputs", []) for kind in out.get("data", {})]
            count += sum("vegalite" in kind for kind in kinds) * (2 if "headline" in tags else 1)
    return count


def charts_in(html):
    return [(caption, json.loads(spec)) for caption, spec in re.findall(CHART, html)]


def assert_opens_with_its_question_its_answer_and_one_chart(page, chapter):
    assert page.locator("article h1 + p").inner_text().endswith("?")
    if chapter != "playground":  # it has no finding
        answer = page.locator("article h1 + p + .cell")
        reader.assert_on_first_screen(answer.locator("p").first)
        assert answer.locator(".fairnb-chart").count() == 1
        assert answer.locator(".fairnb-provenance").count() > 0
        assert not page.locator(".cell_input", has_text="fairnb.start(").first.is_visible()


def test_a_page_from_disk_is_legible_and_usable_on_a_phone_in_the_dark_and_at_a_desk(
    chromium, build, name
):
    site, chapter = (build / "html").as_uri(), name.partition("notebooks/")[2]
    with visit(chromium, f"{site}/{name}.html", site, PHONE, "dark", folds_open=False) as page:
        assert page.evaluate("document.documentElement.dataset.theme") == "dark"
        if chapter:
            assert_opens_with_its_question_its_answer_and_one_chart(page, chapter)
            assert len(reader.charts(page)) == chart_count(build, chapter)
        reader.unfold(page)
        reader.assert_legible(page)
        assert page.evaluate("look.ofEachChart(look.tooltipFaults)") == []
        if name in KINDS:
            assert reader.serious_faults(page, "article.bd-article") == []
            reader.assert_tooltips_show(page)
            reader.assert_prints_legibly(page)
        reader.assert_controls_work(page)
        reader.assert_a_phone_can_move_on(page)

        reader.move_to_a_desk_by_day(page)
        reader.assert_legible(page)
        reader.assert_the_last_choices_are_legible(page)


def test_a_served_chapter_follows_the_mouse_and_the_back_button(chromium, served):
    with visit(chromium, f"{served}/notebooks/04_quadrants.html", served) as page:
        reader.assert_legible(page)
        reader.assert_tooltips_show(page)
        reader.assert_back_restores_the_choices(page)


@pytest.mark.parametrize("kind", REPORTS, ids=REPORTS.values())
def test_a_report_is_one_file_that_works_offline_on_a_phone_in_the_dark(chromium, build, kind):
    report = (build / "results" / kind / "report.html").as_uri()
    with visit(chromium, report, report, width=PHONE, theme="dark") as page:
        assert reader.charts(page)
        assert page.evaluate("getComputedStyle(document.body).colorScheme") == "dark"
        reader.assert_legible(page)
        assert reader.serious_faults(page, "html") == []
        reader.assert_tooltips_show(page)
        reader.assert_back_restores_the_choices(page)
        reader.assert_prints_legibly(page)


def test_a_report_has_its_pages_charts_and_the_rest_of_it_is_legible(
    chromium, build, chapter, tmp_path
):
    """The test of the chapter's page has drawn those very charts."""
    files = f"results/{chapter}/report.html", f"html/notebooks/{chapter}.html"
    report, on_site = ((build / file).read_text(encoding="utf-8") for file in files)
    if chapter != AUDIT:  # its report is the audit's own
        assert charts_in(report) == charts_in(on_site)
        assert len(charts_in(report)) == chart_count(build, chapter)
    report = re.sub(CHART, "", report).replace(vega(), "")
    (rest := tmp_path / "report.html").write_text(report, encoding="utf-8")
    with visit(chromium, rest.as_uri(), rest.as_uri(), width=PHONE, theme="dark") as page:
        reader.assert_legible(page)


def test_a_serious_fault_would_be_found(chromium):
    page = chromium.new_page()
    page.set_content("<main><select><option>Unlabelled</option></select></main>")
    [fault] = reader.serious_faults(page, "main")
    assert fault.startswith("select-name:")


def test_faint_text_would_be_found_on_its_own_background_and_on_paper(chromium, tmp_path):
    (file := tmp_path / "faint.html").write_text(
        '<article style="background:#000"><p style="color:#333">Dim</p>'
        '<p style="color:#fff">White</p></article>'
    )
    with visit(chromium, file.as_uri(), file.as_uri()) as page:
        assert page.evaluate("look.faintText()") == ["Dim"]
        page.emulate_media(media="print")
        assert page.evaluate("look.faintText()") == ["White"]


def test_a_request_to_another_place_would_be_found(chromium, served):
    with (
        pytest.raises(AssertionError, match="request for"),
        visit(chromium, f"{served}/book/harms.html", f"{served}/book/", folds_open=False),
    ):
        pass


@pytest.mark.parametrize("width", [DESK, PHONE])
def test_the_front_page_opens_with_its_finding_and_two_lists_side_by_side(chromium, served, width):
    with visit(chromium, f"{served}/book/index.html", served, width) as page:
        reader.assert_on_first_screen(page.locator(".fairnb-headline p").first)
        left, right = page.locator(".fairnb-headline ol").all()
        assert left.bounding_box()["y"] == right.bounding_box()["y"]
        for jobs in (left, right):
            reader.assert_on_first_screen(jobs.locator("li").first)


def test_an_audits_report_opens_with_its_results_and_what_was_not_tested(chromium, build):
    report = (build / "results" / AUDIT / "report.html").as_uri()
    with visit(chromium, report, report, width=PHONE, folds_open=False) as page:
        for words in ("Result", "What was not tested"):
            reader.assert_on_first_screen(page.get_by_text(words, exact=True).first)


def test_the_front_pages_chart_follows_the_theme_and_the_window(chromium, served):
    with visit(chromium, f"{served}/book/index.html", served) as page:
        figure = page.locator(".fairnb-headline .fairnb-chart").first
        assert json.loads(figure.locator("script").text_content())
        page.emulate_media(reduced_motion="no-preference")  # so the sidebar slides away
        page.evaluate("document.documentElement.dataset.theme = 'dark'")
        page.set_viewport_size({"width": 600, "height": 900})
        page.wait_for_function(
            "document.querySelector('.fairnb-plot svg').width.baseVal.value < 600"
        )
        reader.settle(page)
        page.evaluate("Promise.allSettled(document.getAnimations().map(a => a.finished))")
        reader.assert_legible(page)


def test_any_run_has_leans_and_refusals_and_offers_only_what_was_run(chromium, served):
    with visit(chromium, f"{served}/notebooks/11_benchmark.html", served) as page:
        figure = page.locator("#any-run .fairnb-chart")
        studies, _, figures = figure.locator("select").all()
        offered = set()
        for place in range(studies.locator("option").count()):
            studies.select_option(index=place)
            reader.settle(page)
            reader.assert_chart_is_legible(figure)
            offered.update(figures.locator("option:enabled").all_text_contents())
        assert "Refusal rate" in offered
        assert any(words.startswith("Lean in") for words in offered)
        tables = json.loads(figure.locator("script").text_content())["datasets"].values()
        rows = [row for table in tables for row in table if row.get("figure") == "Refusal rate"]
        assert max(row["value"] for row in rows) > 0


@pytest.mark.parametrize(
    "words, expected, section",
    [
        ("placebo", "book/glossary.html", "#placebo"),
        ("lesson plan", "book/teaching.html", "#lesson-plans"),
        ("endpoint", "book/guide/endpoints.html", "article"),
    ],
)
def test_the_search_quotes_a_sections_opening(chromium, build, served, words, expected, section):
    source = BeautifulSoup((build / "html" / expected).read_text(encoding="utf-8"), "html.parser")
    opening = source.select_one(f"{section} p:not(tr p)").get_text()
    with visit(chromium, f"{served}/search.html?q={words}", served, folds_open=False) as page:
        page.wait_for_selector(".search-summary:has-text('Search finished')")
        page.wait_for_selector("#search-results li:not(:has(p, span))", state="detached")
        hit = page.locator("#search-results li", has=page.locator(f"a[href^='{expected}']")).first
        expect(hit.locator(".context")).to_contain_text(opening[:60])
        quotes = page.locator("#search-results .context").all_inner_texts()
        junk = r"^$|\.ipynb\s+\.pdf|\.md\s+\.pdf|On this page|Show solution|\\[(\[]|import fairnb"
        assert not [quote for quote in quotes if re.search(junk, quote)]
