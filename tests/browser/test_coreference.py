from playwright.sync_api import expect

from subevent_core.analysis.store import Store


def test_two_mentions_get_a_label_and_a_similarity(page, visit, settle):
    visit("coreference")
    for side in "AB":
        page.get_by_label(f"Mention {side}").fill("de *brand* in <b>Gent</b>")
        page.keyboard.press("Enter")
        settle()
    expect(page.get_by_role("heading", name="IDENTITY")).to_be_visible()
    expect(page.get_by_text("“de *brand* in <b>Gent</b>” is the same event")).to_be_visible()
    expect(page.get_by_test_id("stMetricValue")).to_have_text("1.00")


def test_articles_give_stories_whose_events_lead_to_sentences(page, visit, settle, click_node):
    visit("coreference?view=Articles")
    page.locator(".lens-network canvas").wait_for()
    nodes = "box.network.body.data.nodes.get()"
    unselected = f"box => {nodes}.find(n => n.shape == 'box' && n.borderWidth != 4).id"
    event = page.locator(".lens-network").evaluate(unselected)
    first = page.locator(".lens-text").first
    before = first.inner_html()
    click_node(event)
    settle()
    assert first.inner_html() != before

    page.get_by_label("Articles, with a line").fill("De veerboot zonk na een botsing bij Texel.")
    page.get_by_role("button", name="Find the events").click()
    expect(first).to_contain_text("veerboot")
    settle()
    for name in ("Story", "Event"):
        box = page.get_by_test_id("stSelectbox").filter(has=page.get_by_text(name, exact=True))
        shown = box.inner_text() + box.locator("input").input_value()
        assert "veerboot" in shown or "botsing" in shown
    page.reload()
    expect(first).to_contain_text("veerboot")
    page.go_back()
    expect(first).not_to_contain_text("veerboot")
    settle()


def test_dutch_pairs_open_in_error_analysis(page, visit, settle, server):
    visit("coreference?view=Pair+table")
    page.get_by_role("button", name="Save for Error analysis").click()
    expect(page.get_by_text("Saved the run")).to_be_visible()
    page.get_by_role("link", name="Error analysis").click()
    settle()
    expect(page.get_by_text("dutch:dev").first).to_be_attached()
    store = Store(server.home / "analysis")
    store.delete(store.find("dutch on dutch:dev").id)


def test_experiments_show_a_plot_and_name_a_damaged_file(page, visit, server):
    (broken := server.home / "results" / "broken.json").parent.mkdir(parents=True, exist_ok=True)
    broken.write_text('{"format": 99}')
    visit("experiments")
    broken.unlink()
    expect(page.get_by_text("result format 99")).to_be_visible()
    expect(page.get_by_test_id("stPlotlyChart")).to_be_visible()
    expect(page.get_by_test_id("stDataFrame")).to_be_visible()
