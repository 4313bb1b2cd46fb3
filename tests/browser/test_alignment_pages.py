"""The Alignment and Case studies pages, and the HTML file, with every outside request blocked."""

import re
from xml.etree import ElementTree

import pytest
from PIL import Image
from playwright.sync_api import expect

from subevent_core import Document, Mention
from subevent_core.analysis.what_if import Changes, ask
from subevent_core.figures.alignment_view import AlignmentView
from subevent_core.figures.dependency_graph import dependency_graph
from subevent_core.formats import corpora

CASE = "alignment?corpus=cases&doc=renaming"


@pytest.fixture(autouse=True)
def no_script_errors(page):
    errors = []
    page.on("pageerror", lambda error: errors.append(error.stack))
    yield
    assert errors == []


def drawn(page, nth=0):
    view = page.frame_locator("iframe").nth(nth).locator(".view[data-drawn]")
    view.wait_for()
    return view


def part(view, name):
    return view.locator(f'[data-part="{name}"]')


def word(view, text):
    return part(view, "text").get_by_text(text, exact=True).first


def press(view, name):
    view.get_by_role("button", name=name, exact=True).click()


def selected_everywhere(view, index):
    expect(part(view, "text").locator(".selected")).to_have_attribute("data-id", str(index))
    expect(view.locator(".mark").first).to_have_attribute("data-word", str(index))
    assert view.evaluate("root => root.view.graph.network.getSelectedNodes()") == [index]


def test_a_link_opens_its_pair_on_a_fresh_server_and_cases_outlive_it(
    page, visit, settle, start_server
):
    server, document = start_server(), next(corpora.load("demo:nl"))
    relation = document.relations[-1]
    pair = f"source={relation.target}&target={relation.source}"
    visit(f"alignment?corpus=demo&doc={document.id}&{pair}", on=server)
    view = drawn(page)
    expect(view).to_have_attribute(
        "data-drawn", f"{document.id} {relation.target} {relation.source}"
    )
    expect(part(view, "gold")).to_contain_text("Model-labelled")

    page.get_by_role("button", name="Save as a case").click()
    page.get_by_label("Title").fill("Mine: $5 *and* $6")
    page.get_by_label("Note").fill("<b>Look</b> again")
    page.get_by_role("button", name="Save case").click()
    expect(page.get_by_text("Saved under Case studies")).to_be_visible()
    server.restart()
    visit("case_studies", on=server)
    page.get_by_text("Mine: $5 *and* $6").click()
    expect(page.get_by_text("<b>Look</b> again")).to_be_visible()
    settle()
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_text("Mine: $5")).to_have_count(0)


def test_selection_is_shared_by_the_text_the_graph_and_the_heatmap(page, visit):
    visit(CASE)
    view = drawn(page)
    expect(view.locator(".plot .heatmaplayer image")).to_have_count(3)
    press(view, "Full tree")
    rows = view.evaluate("root => root.view.heatmap.meta.rows")

    part(view, "text").locator(f'[data-id="{rows[-1]}"]').click()
    selected_everywhere(view, rows[-1])
    expect(part(view, "word")).to_contain_text(re.compile(r"Dropped: \d+% .* NIL.*cost \d"))

    place = """(root, word) => {
        root.view.graph.reveal(word);
        root.view.graph.follow();
        return root.view.graph.network.canvasToDOM(root.view.graph.network.getPosition(word));
    }"""
    view.locator("canvas").click(position=view.evaluate(place, rows[1]))
    selected_everywhere(view, rows[1])

    meta = view.evaluate("root => root.view.heatmap.meta")
    part(view, "heatmap").evaluate("pane => pane.scrollTop = 0")
    x = meta["lefts"][0] + 5
    view.locator(".sheet").click(position={"x": x, "y": meta["top"] + 2.5 * meta["row"]})
    selected_everywhere(view, rows[2])
    view.locator(".sheet").hover(position={"x": x + 2, "y": meta["top"] + 2.5 * meta["row"]})
    expect(view.locator(".plot .hovertext")).to_contain_text(meta["labels"][2][0])
    view.locator(".sheet").click(position={"x": x, "y": meta["top"] - 10})
    selected_everywhere(view, meta["columns"][0])


def test_what_ifs_show_before_and_after_and_reset(page, visit):
    visit(CASE)
    view = drawn(page)
    word(view, ".").click()
    press(view, "Force in")
    expect(part(view, "word")).to_contain_text("you forced it in")
    expect(part(view, "bars")).to_contain_text("→")

    word(view, "gallery").click()
    press(view, "Correct head")
    word(view, "Police").click()
    expect(page.get_by_test_id("stToast")).to_contain_text("same sentence")
    press(view, "Correct head")
    word(view, "paintings").click()
    expect(part(view, "word")).to_contain_text("of “paintings”")

    page.get_by_text("Semantics").click()
    expect(part(view, "cautions")).to_contain_text("not trained with these settings: semantics")
    page.get_by_text("Path alone").click()
    expect(part(view, "cautions")).to_contain_text("keep = path")
    page.get_by_role("button", name="Reset").click()
    expect(part(view, "cautions")).to_be_hidden()
    expect(part(view, "bars")).not_to_contain_text("→")

    with page.expect_download() as download:
        page.get_by_role("button", name="Download as HTML").click()
    assert download.value.path().read_text("utf-8").startswith("<!doctype html>")
    with page.expect_download() as download:
        view.locator('[data-export="heatmap"]').get_by_text("PNG").click()
    assert Image.open(download.value.path()).width > 1000


def test_picking_another_event_redraws_and_changes_the_link(page, visit):
    visit("alignment?corpus=examples&doc=en-earthquake")
    page.get_by_role("combobox", name="Second event").click()
    page.get_by_role("option", name=re.compile("^exploded")).click()
    expect(part(drawn(page), "claim")).to_contain_text("exploded")
    page.get_by_role("combobox", name="First event").click()
    page.get_by_role("option", name=re.compile("^collapsed")).click()
    expect(part(drawn(page), "claim")).to_contain_text("collapsed")
    expect(part(drawn(page), "claim")).to_contain_text("exploded")
    _, source, target = drawn(page).get_attribute("data-drawn").split()
    expect(page).to_have_url(re.compile(f"doc=en-earthquake&source={source}&target={target}$"))


@pytest.mark.parametrize(
    ("link", "message"),
    [
        ("corpus=server.log", "is unknown"),
        ("corpus=demo&doc=gone", 'no document "gone"'),
        ("corpus=cases&doc=after&source=source&target=e99", 'no mention "e99"'),
    ],
)
def test_a_broken_link_says_why_and_leaves_a_working_page(page, visit, link, message):
    visit(f"alignment?{link}")
    expect(page.get_by_test_id("stAlert")).to_contain_text(message)
    drawn(page)


def test_a_case_shows_both_models_and_opens_in_alignment(page, visit):
    visit("case_studies?case=ur-protest")
    for nth in (0, 1):
        expect(part(drawn(page, nth), "text")).to_have_attribute("dir", "rtl")
    assert drawn(page, 1).locator('mark[title^="kept"]').count() == 0
    page.get_by_role("button", name="Open in Alignment").click()
    expect(page).to_have_url(re.compile("alignment.*corpus=cases&doc=ur-protest"))


def test_found_pairs_are_counted_and_open_in_alignment(page, visit, settle):
    visit("case_studies")
    page.get_by_role("tab", name="Add your own").click()
    expect(page.get_by_role("button", name="Save case")).to_be_visible()
    page.get_by_role("tab", name="Find cases in a corpus").click()
    page.get_by_role("combobox", name="Labelled corpus").fill("demo:nl")
    page.get_by_role("option", name="demo:nl").click()
    settle()
    page.get_by_role("button", name="Compare the models").click()
    settle()
    expect(page.get_by_test_id("stMetric")).to_have_count(4)
    page.get_by_test_id("stDataFrame").click(position={"x": 60, "y": 50})
    expect(page).to_have_url(re.compile("alignment.*corpus=demo"))
    expect(part(drawn(page), "gold")).to_contain_text("✓")


@pytest.fixture(scope="module")
def view(lens):
    text = "During the storm, <b>waves</b> & spray flooded the </script><img src=x> harbour."
    start = text.index("<b>")
    mentions = Mention("a", 11, 16, "storm"), Mention("b", start, start + 12, "<b>waves</b>")
    document = Document("</title>", text, "en").annotated(mentions)
    return AlignmentView(*ask(lens, document, "a", "b", Changes(settings={"nil_mass": 0.4})))


def test_the_html_file_keeps_text_as_text_and_exports_every_figure(page, view, tmp_path):
    (file := tmp_path / "view.html").write_text(view.html(), "utf-8")
    page.goto(file.as_uri())
    root = page.locator(".view[data-drawn]")
    expect(part(root, "text")).to_have_text(view.alignment.document.text)
    expect(part(root, "claim")).to_contain_text("<b>waves</b>")
    assert root.locator("img").count() == 0
    labels = {"text": "storm", "graph": "★ storm", "heatmap": "NIL", "influence": "without"}
    for name, label in {**labels, "convergence": "tolerance"}.items():
        files = {}
        for form in ("SVG", "PNG"):
            with page.expect_download() as download:
                root.locator(f'[data-export="{name}"]').get_by_text(form).click()
            files[form] = download.value.path()
        svg, image = ElementTree.parse(files["SVG"]).getroot(), Image.open(files["PNG"])
        assert label in "".join(svg.itertext())
        assert image.width == 3 * int(svg.get("width"))
        assert len(image.getcolors(2**24)) > 50


def test_figures_draw_as_a_notebook_embeds_them(page, view):
    page.set_content(dependency_graph(view.alignment)._repr_html_() + view._repr_html_())
    expect(drawn(page, 1).locator(".plot .heatmaplayer image")).to_have_count(3)
    canvas = page.frame_locator("iframe").first.locator("canvas")
    painted = "c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(Boolean)"
    assert canvas.evaluate(painted)
