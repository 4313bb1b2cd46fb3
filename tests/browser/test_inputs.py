"""Texts and files as people bring them give on the page what they give in Python."""

import csv
import re

from playwright.sync_api import expect

from subevent_core import formats
from subevent_core.analysis.store import Store
from subevent_core.formats import pairs
from tests.browser.test_error_analysis import enter
from tests.browser.test_predict import Predict
from tests.formats.test_pasted import CASES as PASTED
from tests.formats.test_saved import CASES as SAVED
from tests.formats.test_saved import COPIED, REFUSED
from tests.syntax.test_prose import CASES as COPIED_TEXTS

#: The page reads files and texts as Python does, so one case of each sort stands for the others.
SORTS = {"pdf-hyphen-en", "wiki-citations", "markdown-links", "html-entities", "caps-nl"}
SORTS |= {"brat-roles", "utf16-no-text", "tsv-swallowed-rows", "maven-submission", "json-nan"}
TEXTS, FILES = ([c for c in cases if c["id"] in SORTS] for cases in (COPIED_TEXTS, SAVED))


def shows(predict, expected):
    """The page has this document's text as typed, marks its mentions and exports its relations."""
    expect(predict.text).to_have_js_property("textContent", expected.text)
    assert predict.text.locator(":not(span, mark)").count() == 0
    for id, text in predict.text.locator("[data-id]").evaluate_all(
        "spans => spans.map(span => [span.dataset.id, span.textContent])"
    ):
        assert expected.text[slice(*map(int, id.split(":")))] == text
    assert predict.marks.all_text_contents() == [m.text for m in expected.mentions]
    assert predict.text.get_attribute("dir") == ("rtl" if expected.language == "ur" else "ltr")
    [saved] = formats.read_bytes(predict.download("JSON").encode(), "saved.jsonl")
    assert (saved.mentions, links(saved)) == (expected.mentions, links(expected))


def links(document):
    return {(r.source, r.label, r.target) for r in document.relations if r.label != "NOREL"}


def test_pasted_and_copied_texts(page, visit, settle, lens):
    visit()
    predict = Predict(page, settle)
    for case in (*PASTED, *TEXTS):
        predict.paste(case["text"])
        if case.get("check") == "no_words":
            expect(predict.alerts).to_contain_text("There is no text")
        else:  # Any browser's text box changes the line ends.
            shows(predict, lens.predict(case["text"].replace("\r\n", "\n")))


def test_saved_documents(page, visit, settle, lens):
    predict = Predict(page, settle)
    for case in (c for c in FILES if "gold" not in c):
        visit()
        predict.upload_files([COPIED / name for name in case["files"]])
        for number, clean in enumerate(formats.read(COPIED / case["clean"]), 1):
            if number > 1:
                predict.choose("Uploaded document", f"{number}. ")
            shows(predict, lens.predict(clean))


def test_saved_predictions(page, visit, settle, server):
    store, form = Store(server.home / "analysis"), page.get_by_test_id("stPopoverBody")
    for case in (case for case in FILES if "gold" in case):
        visit("error_analysis")
        page.get_by_role("button", name="New run").click()
        enter(page, "Gold", "Upload files")
        settle()
        form.get_by_text("A file", exact=True).click()
        for index, name in enumerate((case["gold"], *case["files"])):
            form.locator("input[type=file]").nth(index).set_input_files(COPIED / name)
            settle()
        form.get_by_role("button", name="Evaluate").click()
        if cause := REFUSED.get(case["id"]):
            expect(form.get_by_test_id("stAlert")).to_contain_text(cause)
            continue
        name = f"{case['files'][0]} on {case['gold']}"
        expect(page.get_by_text(re.compile(f"^{name}: "))).to_be_visible()
        settle()
        expect(page.get_by_role("row").filter(has_text=re.compile("micro", re.I))).to_contain_text(
            "100.0"
        )
        store.delete(store.find(name).id)


def test_a_pair_table_as_excel_saves_it(page, visit, settle):
    visit("coreference?view=Pair+table")
    page.locator("input[type=file]").set_input_files(COPIED / "pairs-excel.csv")
    expect(page.get_by_text("Until you upload one")).to_have_count(0)
    settle()
    rows = csv.DictReader(Predict(page, settle).download("CSV").splitlines())
    assert [(row["mention_a"], row["mention_b"]) for row in rows] == [
        (row.mention_a, row.mention_b) for row in pairs.read(COPIED / "clean" / "pairs.csv")
    ]
