import json
import re

from playwright.sync_api import expect

from subevent_core.formats.store.collections import Collection
from subevent_core.formats.store.database import Database
from tests.browser.test_predict import Predict

TEXT = "A red table stands near a lamp. A green chair is by the door. The clock is blue."
WORDS = ("table", "lamp", "chair", "door")


def test_corrections_last(page, visit, settle, start_server, click_node):
    """The mentions are given, and the review leaves the model no say in what is checked."""
    server = start_server()
    collection = Collection("corrections", Database(server.home / "analysis"))
    visit(on=server)
    predict = Predict(page, settle)

    def word(text):
        return predict.text.get_by_text(text, exact=True)

    def edit(text, key, *others):
        if predict.text.locator(".chosen").all_inner_texts() != [text]:
            predict.click(word(text))
        page.keyboard.press(key)
        settle()
        for other in others:
            word(other).press("Enter")
            settle()

    def yours():
        result = collection.get("room").result
        names = {mention.id: mention.text for mention in result.mentions}
        own = (r for r in result.relations if r.probability is None)
        return {f"{names[r.source]} {r.label} {names[r.target]}" for r in own}

    records = [{"id": "room", "text": TEXT, "mentions": []}, {"id": "other", "text": "It rained."}]
    predict.upload("two.jsonl", "\n".join(map(json.dumps, records)).encode())
    assert not collection.database.path.exists()
    predict.click(page.get_by_text("Reviewed", exact=True))
    expect(page.get_by_text("Saved in “corrections”")).to_be_visible()
    for text in WORDS[:3]:
        edit(text, "a")
    word("the").drag_to(word("door"))
    predict.press("Add “the door” as an event")
    edit("table", "p", "lamp")
    page.keyboard.press("Escape")
    settle()
    edit("chair", "m")
    click_node("event:1")
    settle()
    edit("table", "m", "chair")
    expect(page.get_by_text("“table” contains “lamp”, which contains “chair”")).to_be_visible()
    edit("the door", "e", "chair")
    whole = yours()
    assert {"table PARENT-CHILD the door", "chair COREF the door"} < whole
    for key, changed in (("s", "chair COREF the door"), ("v", "lamp PARENT-CHILD chair")):
        edit("chair", key)
        assert changed not in yours()
        page.keyboard.press("z")
        settle()
        assert yours() == whole
    edit("lamp", "u")
    left = yours()
    assert left == {edge for edge in whole if "table" not in edge}
    expect(predict.outline()).to_contain_text("yours")

    predict.paste(f" {TEXT}")
    predict.choose("Uploaded document", "2. other")
    predict.press("Back to your text")
    marks = [*WORDS[:3], "the door"]
    expect(predict.marks).to_have_text(marks)
    assert yours() == left

    second = page.context.new_page()
    second.goto(page.url)
    second.locator(".lens-text mark").first.click()
    second.get_by_role("button", name="Remove “table”").wait_for()
    edit("lamp", "x")
    second.get_by_role("button", name="Remove “table”").click()
    expect(second.get_by_text("That was not saved")).to_be_visible()
    second.close()

    link = page.url.removeprefix(f"{server.url}/")
    server.restart()
    visit(link, on=server)
    predict.press("Undo")
    expect(predict.marks).to_have_text(marks)
    assert yours() == left

    predict.click(page.get_by_role("link", name="Collections"))
    predict.press("Add documents")
    file = {"name": "new.txt", "mimeType": "text/plain", "buffer": b"The storm sank a boat."}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("1 reviewed, 0 corrected, 1 new")).to_be_visible()
    predict.press("Export")
    assert json.loads(predict.download("JSON Lines"))["text"] == f" {TEXT}"
    page.keyboard.press("Escape")
    predict.press("Open the least sure")
    expect(predict.box).to_have_value("The storm sank a boat.")


def test_a_pasted_text_survives_a_reload_on_other_pages(page, visit, settle, server):
    visit()
    predict = Predict(page, settle)
    predict.paste(text := "The storm sank a boat, and a rescue began.")
    for name in ("Alignment", "Corpora"):
        predict.click(page.get_by_role("link", name=name))
        expect(page).to_have_url(re.compile(rf"/{name.lower()}\?.*text=\w{{32}}"))
        page.reload()
        page.get_by_role("heading", name=name).wait_for()
        settle()
    predict.click(page.get_by_role("link", name="Predict"))
    expect(predict.box).to_have_value(text)
    visit()
    expect(predict.box).not_to_have_value(text)
    assert not any(b"a rescue began" in f.read_bytes() for f in server.home.rglob("*.sqlite3"))
