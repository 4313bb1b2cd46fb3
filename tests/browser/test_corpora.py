import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

from playwright.sync_api import expect

TEXT = "During the storm, waves flooded the harbour and lightning destroyed a crane."


def annotation(name, labels, text=TEXT):
    words = ["storm", "flooded", "destroyed"]
    mentions = [{"id": w, "start": TEXT.index(w), "end": TEXT.index(w) + len(w)} for w in words]
    relations = [{"source": "storm", "target": w, "label": label} for w, label in labels.items()]
    content = json.dumps({"text": text, "mentions": mentions, "relations": relations})
    return {"name": name, "mimeType": "application/json", "buffer": content.encode()}


def view(page, name):
    page.get_by_role("radio", name=name).click()


def test_statistics_then_a_document_and_its_links(page, visit, settle):
    visit("corpora")
    expect(page.locator(".js-plotly-plot .legend")).to_contain_text("Dutch")
    view(page, "Documents")
    page.get_by_label("Text or id contains").fill("demo-en-storm")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Document (1 of")).to_be_visible()
    settle()
    page.locator(".lens-text mark").first.click()
    expect(page.locator('.lens-text mark[title$="part of it"]').first).to_be_visible()
    settle()


def test_agreement_between_uploads_whose_names_stay_text(page, visit, settle):
    visit("corpora")
    view(page, "Agreement")
    both = {"flooded": "PARENT-CHILD", "destroyed": "PARENT-CHILD"}
    files = [annotation("<b>a.jsonl", both), annotation("b.jsonl", {"flooded": "PARENT-CHILD"})]
    page.locator("input[type=file]").first.set_input_files(files[0])
    settle()
    page.locator("input[type=file]").nth(1).set_input_files(files[1])
    plot = page.locator(".js-plotly-plot")
    expect(plot).to_contain_text("<b>a.jsonl and b.jsonl")
    expect(plot).to_contain_text("0.40")
    settle()
    for box in range(2):  # A second file of each is the same two annotators' work.
        more = annotation("more.jsonl", both, f"{TEXT} More.")
        page.locator("input[type=file]").nth(box).set_input_files(more)
        settle()
    expect(page.locator("tbody tr")).to_have_count(1)
    expect(page.locator("tbody td").nth(2)).to_have_text("2")


def test_a_failed_download_says_why(page, visit, start_server, tmp_path):
    empty = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), empty) as mirror:
        threading.Thread(target=mirror.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{mirror.server_port}"
        env = {"SUBEVENT_DATA": tmp_path, "SUBEVENT_MIRROR": address, "no_proxy": "127.0.0.1"}
        visit("corpora", on=start_server(env=env))
        view(page, "Download")
        expect(page.get_by_text("CC BY 3.0")).to_be_visible()
        page.get_by_role("button", name="Download").first.click()
        expect(page.get_by_text("answered 404")).to_be_visible()
        mirror.shutdown()
    assert not (tmp_path / "hieve").exists()
