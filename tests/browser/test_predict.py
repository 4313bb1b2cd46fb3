import csv
import json
import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

STORM = (
    "The storm hit the coast on Monday. "
    "During the storm, waves flooded the harbour and lightning destroyed a crane."
)


class Predict:
    """The page, as a user handles it."""

    def __init__(self, page, settle):
        self.page, self.settle = page, settle
        self.box = page.get_by_role("textbox", name="Text")
        self.text = page.locator(".lens-text")
        self.marks = self.text.locator("mark")
        self.alerts = page.get_by_test_id("stAlert")

    def click(self, target):
        target.click()
        self.settle()

    def press(self, name):
        self.click(self.page.get_by_role("button", name=name))

    def paste(self, text):
        self.box.fill(text)
        self.press("Find events")

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label).click()
        self.click(self.page.get_by_role("option", name=option))

    def upload(self, name, content):
        self.upload_files({"name": name, "mimeType": "text/plain", "buffer": content})

    def upload_files(self, files):
        self.page.get_by_test_id("stPopoverButton").click()
        self.page.locator("input[type=file]").set_input_files(files)
        expect(self.page.get_by_test_id("stPopoverBody")).to_have_count(0)
        self.settle()

    def download(self, label):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=label).last.click()
        return download.value.path().read_text("utf-8-sig")

    def outline(self):
        self.click(self.page.get_by_text("Outline", exact=True))
        return self.page.locator(".lens-outline")


@pytest.fixture
def predict(page, visit, settle):
    visit()
    return Predict(page, settle)


def test_a_pasted_text_shows_its_relations_and_exports_them(predict, page):
    expect(page.locator(".lens-network canvas")).to_be_visible()  # The opening example.
    predict.paste(STORM)
    outline = predict.outline()
    expect(outline.locator('[aria-level="1"]').first).to_contain_text("storm")
    expect(outline.locator('li:not([aria-level="1"])', has_text="flooded")).to_be_visible()
    expect(page.locator("td", has_text="PARENT-CHILD").first).to_be_attached()

    record = json.loads(predict.download("JSON"))
    assert record["text"] == STORM
    assert [mention["text"] for mention in record["mentions"]] == predict.marks.all_inner_texts()
    assert len(list(csv.DictReader(predict.download("CSV").splitlines()))) == len(
        record["relations"]
    )

    drawing = predict.download("SVG")
    assert "flooded" in drawing
    assert drawing in predict.download("HTML")

    page.get_by_test_id("stDataFrame").hover()
    page.get_by_role("button", name="CSV").last.click(trial=True)  # No toolbar covers it.
    predict.upload("text.csv", predict.download("CSV").encode())
    expect(predict.alerts).to_contain_text("--predictions")

    predict.click(predict.marks.first)
    related = predict.text.locator('mark[title$="part of it"]')
    expect(related.first).to_be_visible()
    page.get_by_role("slider").press("End")
    expect(related).to_have_count(0)
    expect(predict.alerts).to_contain_text("Lower the minimum probability")
    expect(page.get_by_role("heading", name="Relations")).to_contain_text("0 of")


def test_a_relation_opens_on_the_alignment_page(predict, page, click_node, settle):
    page.locator(".lens-network canvas").wait_for()
    page.add_style_tag(content=".lens-text { font-size: 3em }")
    predict.click(predict.outline().locator('[data-id^="event"]').last)
    expect(predict.text.locator(".chosen")).to_be_in_viewport()
    predict.click(page.get_by_text("Graph", exact=True))
    click_node("link:0")
    page.wait_for_url(re.compile("/alignment.*target="))
    query = parse_qs(urlsplit(page.url).query)
    assert (query["corpus"], query["doc"]) == (["examples"], ["en-earthquake"])
    settle()

    predict.click(page.get_by_role("link", name="Predict"))
    predict.paste(STORM)
    predict.choose("Language", "Dutch")
    table = page.get_by_test_id("stDataFrame")
    table.scroll_into_view_if_needed()
    table.click(position={"x": table.bounding_box()["width"] - 60, "y": 50}, delay=100)
    page.wait_for_url(re.compile("/alignment"))
    settle()
    assert "corpus=" not in page.url
    expect(page.get_by_role("combobox", name="First event")).to_have_value(re.compile("storm"))

    predict.click(page.get_by_role("link", name="Predict"))
    expect(predict.box).to_have_value(STORM)
    expect(page.get_by_role("heading", name="Events")).to_contain_text("Dutch")
    predict.paste("Während des Sturms überfluteten die Wellen den Hafen und zerstörten ein Schiff.")
    expect(page.get_by_role("heading", name="Events")).to_contain_text("German")


def test_an_example_does_not_lose_what_was_typed(predict, page):
    predict.paste(STORM)
    predict.choose("Example", "Urdu")
    expect(predict.text).to_have_attribute("dir", "rtl")
    expect(page.get_by_role("heading", name="Events")).to_contain_text("Urdu")
    page.reload()
    predict.press("Back to your text")
    expect(predict.box).to_have_value(STORM)


def test_uploads(predict):
    predict.paste(STORM)
    predict.upload("broken_file_.jsonl", b'{"text": ')
    expect(predict.alerts.first).to_contain_text("broken_file_.jsonl")
    expect(predict.box).to_have_value(STORM)

    table = {"id": "e7", "start": 6, "end": 11, "text": "table"}
    lines = [{"text": "It rained."}, {"id": "own", "text": "A red table.", "mentions": [table]}]
    predict.upload("two.jsonl", "\n".join(map(json.dumps, lines)).encode())
    expect(predict.text).to_have_text("It rained.")
    predict.choose("Uploaded document", "2. own")
    expect(predict.marks).to_have_text(["table"])

    predict.upload("none.jsonl", json.dumps({"text": "A red table.", "mentions": []}).encode())
    expect(predict.alerts.first).to_contain_text("No events were found")
    predict.page.reload()
    predict.choose("Uploaded document", "2. own")
    expect(predict.marks).to_have_text(["table"])


def test_a_long_text_is_drawn_a_passage_at_a_time(predict, page):
    predict.paste("A red table stands beside two blue chairs. " * 120 + STORM)
    expect(page.get_by_text("drawn a passage at a time")).to_be_visible()
    expect(predict.text).not_to_contain_text("storm")
    predict.choose("Passage", "Passage 2 of 2")
    expect(predict.marks.get_by_text("flooded")).to_be_visible()


def test_a_failed_download_says_so_and_keeps_the_text(start_server, page, visit, settle, tmp_path):
    env = {"HF_HOME": tmp_path, "HF_HUB_CACHE": tmp_path, "HF_HUB_OFFLINE": 1}
    visit(on=start_server(env=env))
    predict = Predict(page, settle)
    expect(predict.alerts).to_contain_text("Could not download")
    expect(page.locator(".lens-network canvas")).to_be_visible()  # The example needs no model.
    predict.paste(STORM)
    expect(predict.alerts).to_contain_text("Could not download")
    expect(predict.box).to_have_value(STORM)


def test_ten_tabs_at_once_get_their_own_results(server, page):
    tabs = [page.context.new_page() for _ in range(10)]
    for tab in tabs:
        tab.goto(server.url)
    for number, tab in enumerate(tabs):
        tab.locator(".lens-text mark").first.wait_for()
        tab.get_by_role("textbox", name="Text").fill(f"{STORM} It sank {number} boats.")
    for tab in tabs:
        tab.get_by_role("button", name="Find events").click()
    for number, tab in enumerate(tabs):
        expect(tab.locator(".lens-text")).to_contain_text(f"It sank {number} boats.")
        expect(tab.locator(".lens-text mark", has_text="flooded")).to_be_visible()
        assert tab.get_by_test_id("stException").count() == 0
    assert "Traceback" not in server.log.read_text()
