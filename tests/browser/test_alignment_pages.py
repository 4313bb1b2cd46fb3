"""The Alignment and Case studies pages, and the HTML file, with every outside request blocked."""

import json
import re
from xml.etree import ElementTree

import pytest
from PIL import Image
from playwright.sync_api import expect

from subevent_core import Document, Mention
from subevent_core.analysis import cases
from subevent_core.analysis.what_if import Changes, ask
from subevent_core.figures.alignment_view import AlignmentView
from subevent_core.figures.dependency_graph import dependency_graph
from subevent_core.figures.transport_heatmap import specification
from subevent_core.formats import corpora
from subevent_core.nn import models

CASE = "alignment?corpus=cases&doc=renaming"


@pytest.fixture(autouse=True)
def no_script_errors(page):
    errors = []
    page.on("pageerror", lambda error: errors.append(error.stack))
    yield
    assert errors == []


def drawn(page, nth=0):
    view = page.frame_locator("iframe").nth(nth).locator(".view[data-drawn]:not([data-measuring])")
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

    visit(f"{CASE}&heads=21.15", on=server)
    page.get_by_role("button", name="Save as a case").click()
    page.get_by_label("Title").fill("Mine: $5 *and* $6")
    page.get_by_label("Note").fill("<b>Look</b> again")
    for _ in range(2):
        page.get_by_role("button", name="Save case").click()
        settle()
    expect(page.get_by_text("Saved under Case studies").first).to_be_visible()
    assert len(list((server.home / "cases").iterdir())) == 1
    server.restart()
    visit("case_studies", on=server)
    page.get_by_text("Mine: $5 *and* $6").click()
    expect(page.get_by_text("<b>Look</b> again")).to_be_visible()
    settle()
    word(drawn(page), "gallery").click()
    expect(part(drawn(page), "word")).to_contain_text("of “paintings”")
    page.get_by_role("button", name="Edit").click()
    page.get_by_label("Title").fill("Renamed")
    page.get_by_role("button", name="Save changes").click()
    expect(page.get_by_text("Mine: $5")).to_have_count(0)
    settle()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_text("Renamed")).to_have_count(0)


def test_selection_is_shared_by_the_text_the_graph_and_the_heatmap(page, visit):
    page.set_viewport_size({"width": 1366, "height": 768})
    visit(CASE)
    view = drawn(page)
    expect(view.locator(".plot .heatmaplayer image")).to_have_count(2)
    for name in ("why", "graph", "heatmap"):
        box = part(view, name).bounding_box()
        assert box["y"] + box["height"] <= 768
    expect(part(view, "solver")).to_be_hidden()
    rows = view.evaluate("root => root.view.heatmap.meta.rows")

    part(view, "text").locator(f'[data-id="{rows[-1]}"]').click()
    selected_everywhere(view, rows[-1])
    expect(part(view, "word")).to_contain_text(re.compile(r"Dropped: \d+% .* NIL.*cost \d"))
    press(view, "Full tree")
    press(view, "Cost and more")
    view = drawn(page)
    expect(view.locator(".plot .heatmaplayer image")).to_have_count(3)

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
    part(view, "heatmap").locator(".sheet").click(
        position={"x": x, "y": meta["top"] + 2.5 * meta["row"]}
    )
    selected_everywhere(view, rows[2])
    part(view, "heatmap").locator(".sheet").hover(
        position={"x": x + 2, "y": meta["top"] + 2.5 * meta["row"]}
    )
    expect(view.locator(".plot .hovertext")).to_contain_text(meta["labels"][2][0])
    part(view, "heatmap").locator(".sheet").click(position={"x": x, "y": meta["top"] - 10})
    selected_everywhere(view, meta["columns"][0])

    view.locator("summary").click()
    kept = view.evaluate("root => root.view.data.influence.layout.meta.rows[0]")
    part(view, "text").locator(f'[data-id="{kept}"]').click()
    expect(view.locator(f'details .mark[data-word="{kept}"]')).to_be_visible()


def test_evidence_shows_in_every_figure_and_an_edit_stands_beside_it(page, visit):
    visit("alignment?corpus=cases&doc=after")
    view = drawn(page)
    strongest = view.evaluate("root => root.view.data.evidence[0]")
    expect(part(view, "why")).to_contain_text(strongest["text"].rstrip("…"))
    expect(part(view, "text")).to_contain_text(strongest["badge"])
    assert strongest["badge"] in view.evaluate(
        "root => root.view.graph.network.body.nodes[-1].options.label"
    )
    expect(view.locator(".plot")).to_contain_text(re.compile(r"(for|against) \d"))
    part(view, "ranking").get_by_role("button").first.click()
    expect(part(view, "ranking").locator(".selected")).to_contain_text(strongest["badge"])
    press(view, "Hide")
    expect(part(view, "change")).to_contain_text("hidden from the encoder")

    page.get_by_text("Edit and compare").click()
    box = page.get_by_label("Change the words")
    # Streamlit draws a new box empty at first. The edits then come while evidence is measured.
    expect(box).to_have_value(re.compile("Two months"))
    original, edited = box.input_value(), page.frame_locator("iframe").nth(1).locator(".view")
    for day in ("third", "fourth"):
        box.fill(original.replace("Two months after it ended", f"On its {day} day"))
        page.get_by_role("button", name="Compare").click()
        expect(part(edited, "text")).to_contain_text(day)
    box.fill("Still typing")
    box.blur()
    drawn(page, 1)
    expect(box).to_have_value("Still typing")
    page.go_back()
    expect(box).to_have_value(re.compile("third"))
    expect(part(drawn(page, 1), "text")).to_contain_text("third")
    page.reload()
    for nth, text in enumerate(("months", "third")):
        expect(part(drawn(page, nth), "heatmap")).to_contain_text(text)
        expect(part(drawn(page, nth), "why")).to_contain_text(re.compile("%|points"))
    box.fill("The strike at the docks lasted nine days.")
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_test_id("stAlert")).to_contain_text('lost the event "elected"')


def test_the_heatmap_in_text_order_is_the_one_that_python_draws(page, lens):
    document = next(case for case in cases.shipped() if case.id == "after").document(lens)
    alignment = lens.explain(document, "source", "target", evidence=True)
    page.set_content(AlignmentView(alignment).html())
    view = page.locator(".view[data-drawn]")
    for name in ("Cost and more", "Raw", "Text order"):
        press(view, name)
    expected = specification(alignment, normalised=False, kept_first=False)
    assert view.evaluate("root => root.view.heatmap.figure") == json.loads(json.dumps(expected))


@pytest.mark.parametrize("name", ["war", "commemoration"])
def test_the_plan_has_room_for_its_column_names(page, lens, name):
    text = f"A band sang at the {name} today."
    mentions = Mention("a", 7, 11, "sang"), Mention("b", 19, 19 + len(name), name)
    alignment = lens.explain(Document("d", text, "en").annotated(mentions), "a", "b")
    page.set_content(AlignmentView(alignment).html())
    pane = part(page.locator(".view[data-drawn]"), "heatmap")
    label = pane.locator(".header .xtick").filter(has_text=name)
    assert label.bounding_box()["y"] >= pane.bounding_box()["y"]


def test_the_text_runs_as_prose(page, lens):
    text = "طوفان کے دوران، لہروں نے New York کی بندرگاہ کو تباہ کر دیا، اور سڑکیں بند رہیں۔"
    start = text.index("تباہ")
    mentions = Mention("a", 0, 5, "طوفان"), Mention("b", start, start + 4, "تباہ")
    alignment = lens.explain(Document("d", text, "ur").annotated(mentions), "a", "b")
    page.set_content(AlignmentView(alignment).html())
    view = page.locator(".view[data-drawn]")
    assert word(view, "New").bounding_box()["x"] < word(view, "York").bounding_box()["x"]
    for width in range(100, 180, 4):
        part(view, "text").evaluate(f"text => text.style.width = '{width}px'")
        comma, before = (word(view, name).bounding_box() for name in ("،", "دوران"))
        assert comma["y"] == pytest.approx(before["y"], abs=5)


def test_a_link_carries_its_model_protocol_and_what_if_and_every_model_works(page, visit, lens):
    visit("alignment?corpus=cases&doc=after&protocol=hieve&nil_mass=0.5&drop=1&system=theirs.csv")
    document = next(case for case in cases.shipped() if case.id == "after").document(lens)
    changes = Changes(settings={"nil_mass": 0.5}, drop=frozenset({1}))
    expected, _ = ask(lens, document, "source", "target", changes, protocol="hieve")
    shown = drawn(page).evaluate("root => root.view.data.bars.map(bar => bar.now)")
    assert shown == pytest.approx(list(expected.probabilities.values()), abs=1e-3)
    expect(page.get_by_test_id("stAlert")).to_contain_text(re.compile("theirs.csv.*model “fast”"))

    for model in sorted(path.name for path in models.SHIPPED.iterdir() if path.name != "fast"):
        visit(f"case_studies?case=connective&model={model}")
        expect(page.get_by_text("has no path-only head. Train")).to_have_count(0)
        theirs = part(drawn(page), "bars").inner_text()
        page.get_by_role("link", name="Open in Alignment").click()
        expect(page).to_have_url(re.compile(f"alignment.*model={model}"))
        expect(page.get_by_role("combobox", name="First event")).to_be_visible()
        assert part(drawn(page), "bars").inner_text() == theirs
        for name in ("", "case_studies?tab=Find+cases+in+a+corpus", "experiments"):
            visit(f"{name}{'&' if '?' in name else '?'}model={model}")
            expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)


def test_a_what_if_keeps_the_hierarchys_label_and_forces_no_path_word(page, visit, lens):
    found = next(
        found
        for document in corpora.load("demo:en")
        for link in lens.predict(document).relations
        if (found := lens.explain(document, link.source, link.target)).label != found.own_label
    )
    pair = f"doc={found.document.id}&source={found.source.id}&target={found.target.id}"
    kept, event = found.words_with("kept")[0], found.words_with("event")[0]
    visit(f"alignment?corpus=demo&{pair}&keep={kept}&drop={event}")
    view = drawn(page)
    expect(part(view, "label")).to_have_text(found.label)
    expect(part(view, "change")).to_contain_text("the label holds")
    expect(part(view, "change")).not_to_contain_text("forced out")
    expect(part(view, "decision")).to_contain_text("one consistent hierarchy")


def test_what_ifs_show_before_and_after_and_reset(page, visit):
    page.emulate_media(color_scheme="dark")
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

    page.go_back()
    expect(part(view, "change")).not_to_contain_text("new head")

    page.get_by_text("What if", exact=True).click()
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
    for name in ("text", "graph", "heatmap"):
        with page.expect_download() as download:
            view.locator(f'[data-export="{name}"]').get_by_text("SVG").click()
        ground, *shapes = ElementTree.parse(download.value.path()).getroot()
        assert ground.get("fill") in ("#ffffff", "rgb(255, 255, 255)")
        assert not any(shape.tag.endswith("image") for shape in shapes)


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
        ("corpus=cases&doc=after&heads=one", "names its words wrongly"),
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
    page.get_by_role("link", name="Open in Alignment").click()
    expect(page).to_have_url(re.compile("alignment.*corpus=cases&doc=ur-protest"))
    page.get_by_role("combobox", name="First event").wait_for()
    page.go_back()
    expect(part(drawn(page, 1), "text")).to_have_attribute("dir", "rtl")

    page.get_by_role("tab", name="Behaviour suite").click()
    page.get_by_text("after", exact=True).first.click()
    expect(page).to_have_url(re.compile("kind=after"))
    expect(part(drawn(page, 1), "gold")).to_contain_text("NOREL")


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
    page.get_by_role("link", name=re.compile("Open .* in Alignment")).click()
    expect(page).to_have_url(re.compile("alignment.*corpus=demo"))
    expect(part(drawn(page), "gold")).to_contain_text("✓")
    page.go_back()
    expect(page.get_by_test_id("stMetric")).to_have_count(4)
    expect(page).to_have_url(re.compile("case_studies.*corpus=demo(:|%3A)nl"))


def test_a_wide_table_says_whose_figures_they_are_and_keeps_its_row_names(page, visit):
    visit("experiments?result=table4")
    table = page.get_by_test_id("stDataFrame")
    headings = table.locator('[role="columnheader"]')
    expect(headings.nth(1)).to_have_text("Ours: English, published protocol")
    expect(headings.nth(2)).to_have_text("Paper: English, published protocol")
    table.locator(".dvn-scroller").evaluate("pane => pane.scrollLeft = pane.scrollWidth")
    expect(headings.last).to_have_text("Seeds")
    expect(headings.first).to_have_text("Model")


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
    root.locator("summary").click()
    labels = {"text": "storm", "graph": "★ storm", "heatmap": "NIL", "influence": "out of"}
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
    expect(drawn(page, 1).locator(".plot .heatmaplayer image")).to_have_count(2)
    canvas = page.frame_locator("iframe").first.locator("canvas")
    painted = "c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(Boolean)"
    assert canvas.evaluate(painted)
