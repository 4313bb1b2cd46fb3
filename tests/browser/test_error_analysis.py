import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from subevent_core.analysis.evaluation.coreference import SCHEME
from subevent_core.analysis.sessions import Session
from subevent_core.analysis.store import Store
from subevent_core.formats import jsonl, predictions
from tests.analysis.made_up import corpus, scored, table_run
from tests.analysis.test_metrics import TYPES
from tests.analysis.test_other_systems import DRAWN, OTHER

NOTE = "Costs $5 or $6 <img src=x> **really**"
TABS = ("Slices", "Curves", "Audit", "Notes", "Scores")


@pytest.fixture
def press(page, settle):
    def press(name):
        button, radio = (page.get_by_role(r, name=re.compile(name)) for r in ("button", "radio"))
        button.or_(radio).last.click()
        settle()

    return press


@pytest.fixture
def close(page, settle):
    """Close the popover or the list of options that is open."""

    def close():
        page.locator("h1").click()
        settle()

    return close


@pytest.fixture
def download(page):
    def download(name, path):
        with page.expect_download() as started:
            page.get_by_role("button", name=name).click()
        started.value.save_as(path)
        return path

    return download


def enter(page, label, text):
    box = page.get_by_role("combobox", name=re.compile(f"{label}$"))
    box.click()
    box.fill(text)
    page.get_by_role("option", name=text).first.click()


def tag(page, text):
    page.get_by_placeholder("New tag").fill(text)
    page.keyboard.press("Enter")
    expect(page.locator(".st-key-open-pair").get_by_text(text, exact=True)).to_be_visible()


def chosen(page):
    return int(page.locator(".st-key-pairs tr.chosen").get_attribute("data-id"))


def write_note(page, text):
    page.get_by_placeholder("Note on this pair").fill(text)
    page.locator("h1").dblclick()
    expect(page.get_by_test_id("stText").filter(has_text=text)).to_be_visible()


def here(page):
    address = urlsplit(page.url)
    return f"{address.path[1:]}?{address.query}"


def test_a_whole_session(page, visit, settle, press, close, download, start_server, tmp_path):
    server = start_server()
    visit("error_analysis", on=server)
    expect(page.get_by_text("The gold is model-labelled.")).to_be_visible()
    press("False negative")
    page.keyboard.press("j")
    expect(page.get_by_text("False negative: 2 of")).to_be_visible()
    settle()
    view = page.url
    page.set_viewport_size({"width": 1280, "height": 800})
    link = page.get_by_role("link", name="Open alignment")
    for part in (link, page.get_by_placeholder("New tag")):
        expect(part).to_be_in_viewport(ratio=1)
    link.click()
    expect(page).to_have_url(re.compile(r"/alignment\?.*corpus=demo.*model=fast"))
    settle()
    page.reload()
    page.get_by_role("combobox", name="First event").wait_for()
    settle()
    while "/alignment" in page.url:
        page.go_back()
        settle()
    expect(page.get_by_text("False negative: 2 of")).to_be_visible()
    assert page.url == view
    page.set_viewport_size({"width": 1024, "height": 800})
    matrix, card = (page.locator(f".st-key-{key}") for key in ("matrix table", "open-pair"))
    settle()
    assert matrix.bounding_box()["y"] > card.bounding_box()["y"] + card.bounding_box()["height"]
    page.set_viewport_size({"width": 1440, "height": 900})

    gold, predicted = corpus(1, protocol="hieve", own_mentions=True)
    (tmp_path / "gold.jsonl").write_text(jsonl.write(gold))
    (tmp_path / "rival.csv").write_text(predictions.write(predicted))
    visit("error_analysis", on=server)
    press("New run")
    enter(page, "Gold", "Upload files")
    settle()
    page.get_by_text("A file", exact=True).click()
    settle()
    for index, name in enumerate(("gold.jsonl", "rival.csv")):
        page.get_by_test_id("stPopoverBody").locator("input[type=file]").nth(index).set_input_files(
            tmp_path / name
        )
        expect(page.get_by_text(name)).to_be_visible()
        settle()
    press("Evaluate")
    close()
    expect(page.get_by_text("rival.csv on gold.jsonl: 5 documents")).to_be_visible()
    expect(page.get_by_text("predictions match no gold pair")).to_be_visible()

    press("False positive")
    page.locator(".st-key-pairs tr[data-id]").nth(1).click()
    settle()
    pair = chosen(page)
    expect(page.get_by_text("False positive: gold NOREL")).to_be_visible()
    tag(page, "reported speech")
    close()
    enter(page, "it should be", "COREF")
    settle()
    write_note(page, NOTE)
    settle()

    link = here(page)
    visit("compare", on=server)  # It saves runs of its own.
    server.restart()
    for path in (link, "error_analysis"):
        visit(path, on=server)
        expect(page.locator(".st-key-pairs tr.chosen")).to_have_attribute("data-id", str(pair))
        expect(page.locator(".st-key-pairs tr.chosen")).to_contain_text("reported speech")
        expect(page.get_by_text(NOTE)).to_be_visible()
    press("Export")
    exported = download("Session, to import elsewhere", tmp_path / "session.zip")
    report = download("HTML report", tmp_path / "report.html")
    assert "reported speech" in download("Listed pairs", tmp_path / "pairs.csv").read_text()

    other = start_server()
    store = Store(other.home / "analysis")
    store.save(table_run(0), "their own")
    visit("error_analysis", on=other)
    press("Manage")
    page.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(exported)
    expect(page.get_by_text(NOTE)).to_be_visible()
    held = Session.all(store)[0].read()
    assert (held.tags, held.corrections) == ({pair: ["reported speech"]}, {pair: "COREF"})

    page.goto(report.as_uri())
    expect(page.get_by_text(NOTE).first).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(2)


def test_going_through_errors_loses_nothing(page, visit, settle, press, close, start_server):
    server = start_server()
    store, run = Store(server.home / "analysis"), table_run(0, 200, SCHEME)
    for name in ("first name", "second name"):
        store.save(run, name)
    visit("error_analysis", on=server)
    expect(page.get_by_role("combobox", name="Run")).to_have_value("first name = second name")
    rows = page.locator(".st-key-pairs tr[data-id]")
    expect(rows).to_have_count(50)
    first = chosen(page)
    for text in ("long distance between sentences", "tense"):
        tag(page, text)
        settle()
    for key in "j2":
        page.keyboard.press(key)
        settle()
    second = chosen(page)
    expect(rows.nth(1)).to_contain_text("tense")
    page.get_by_placeholder("Note on this pair").fill("half a thought")
    rows.nth(2).click()
    expect(rows.nth(1)).to_contain_text("half a")
    enter(page, "it should be", page.locator(".st-key-open-pair p").first.inner_text().split()[-1])
    page.get_by_text("Score with my corrections").click()
    settle()
    press("Later pairs")
    press("Next")
    later = chosen(page)
    enter(page, "it should be", page.locator(".st-key-open-pair p").first.inner_text().split()[-1])
    settle()
    write_note(page, "on the corrected pair")
    expect(page.get_by_text("Listed: 51 to")).to_be_visible()

    for words in ("storm", "vote"):
        page.get_by_placeholder("Search mentions").fill(words)
        close()
        press("Saved slices")
        page.get_by_label("Name for the current filter").fill("mine")
        press("Save slice")
        close()
    expect(page.get_by_text('There is a slice "mine" already')).to_be_visible()
    press("Manage")
    page.get_by_label("Session name").fill("renamed")
    page.keyboard.press("Enter")
    expect(page.get_by_role("combobox", name="Session")).to_have_value("renamed")
    [held] = (session.read() for session in Session.all(store))
    assert held.tags == {first: ["long distance between sentences", "tense"], second: ["tense"]}
    notes = [(note.pair, note.text) for note in held.notes]
    assert notes == [(second, "half a thought"), (later, "on the corrected pair")]
    assert held.slices["mine"].search == "storm"

    visit(f"error_analysis?run={store.runs()[0].id}&tab=Similarity&embedder=none", on=server)
    positive = page.get_by_role("combobox", name="Positive class")
    expect(positive).to_have_value("IDENTITY or PART-WHOLE")


def test_two_files_are_compared_with_no_gold(page, visit, settle, press):
    visit("compare?files=0")
    for box, one in enumerate((DRAWN, OTHER)):
        file = {"name": "a.jsonl", "mimeType": "text/plain", "buffer": jsonl.write([one]).encode()}
        page.locator("input[type=file]").nth(box).set_input_files(file)
        settle()
    page.reload()
    expect(page.get_by_text("Links in both: 1. Only in A: 1.")).to_be_visible()
    expect(page.locator(".lens-text mark")).to_have_text(["war", "fight"])


def test_two_tabs_any_labels_and_a_comparison(page, visit, settle, press, start_server):
    server = start_server()
    store = Store(server.home / "analysis")
    for system in range(2):
        store.save(scored(*corpus(1, protocol="hieve", system=system)), f"system {system}")
    store.save(table_run(0, 60, TYPES), "types")
    visit("error_analysis", on=server)
    second = page.context.new_page()
    second.goto(page.url)
    for tab, text in ((second, "first note"), (page, "second note"), (second, "third note")):
        write_note(tab, text)
    (session,) = Session.all(store)
    assert len(session.read().notes) == 3
    second.close()

    page.locator('.st-key-matrix td[data-id="1"]').click()
    expect(page.get_by_text("Confused with IDENTITY: gold IDENTITY")).to_be_visible()
    for path in (
        here(page),
        f"error_analysis?run={session.run}&pair=x&slice=%7B%22search%22:%22zzz%22%7D",
    ):
        visit(path, on=server)
        for name in TABS:
            press(name)
    expect(page.get_by_text("In view: 0 pairs")).to_be_visible()

    visit("compare", on=server)
    expect(page.get_by_text("B's micro F1 is")).to_be_visible()
    press("Published")
    press("Broken")
    press("Filter")
    enter(page, "Language", "Dutch")
    expect(page).to_have_url(re.compile("slice=.*Dutch"))
    settle()

    store.path.write_bytes(b"not a database" * 99)
    visit("error_analysis", on=server)
    expect(page.get_by_text("It was left as it is")).to_be_visible()
