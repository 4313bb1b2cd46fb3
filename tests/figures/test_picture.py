"""The outline for the terminal, and the hierarchy as SVG and HTML."""

from xml.etree import ElementTree

from subevent_core import Document, Mention, Relation
from subevent_core.figures import picture
from subevent_core.figures.text.outline import outline

SVG = "{http://www.w3.org/2000/svg}"


def story(*words):
    """1 and 5 are one event with the parts 2 and 4, which both hold 3."""
    text = " ".join(words)
    mentions = [
        Mention(f"e{n}", text.index(word), text.index(word) + len(word), word)
        for n, word in enumerate(words, 1)
    ]
    links = {(1, 2): 0.9, (1, 3): 0.2, (1, 4): 0.8, (2, 3): 0.7}
    relations = [Relation(f"e{a}", f"e{b}", "PARENT-CHILD", p) for (a, b), p in links.items()]
    relations += [Relation("e3", "e4", "CHILD-PARENT", 0.6), Relation("e1", "e5", "COREF", 0.9)]
    return Document("a<b", text, "en", (), tuple(mentions), tuple(relations), notes=("Mind <it>.",))


def test_the_outline_has_every_event_and_says_once_what_is_implied():
    assert outline(
        story("storm", "flood-\ned", "sank", "broke", "gale", "said\x1b")
    ).splitlines() == [
        "a<b (en): 5 events, 4 direct links",
        "  storm (e1) = gale (e5)",
        "  ├─ flooded (e2)  0.90",
        "  │  └─ sank (e3)  0.70",
        "  └─ broke (e4)  0.80",
        "     └─ sank (e3), as above  0.60",
        "  Implied: an event is also part of those further up its branch.",
        "  In no relation: said\ufffd (e6)",
        "  Note: Mind <it>.",
        "",
    ]


def test_the_picture_is_valid_svg_with_every_box_inside_it_and_its_text_as_text():
    document = story("storm", "<script>&\x07", "sank", "broke", "gale")
    root = ElementTree.fromstring(picture.hierarchy_svg(document))
    texts = [text.text for text in root.iter(f"{SVG}text")]
    assert {"storm / gale ◆2", "<script>&\ufffd", "0.90", "0.60"} <= set(texts)
    assert (texts.count("sank"), "0.20" in texts) == (2, False)
    left, top, width, height = map(float, root.get("viewBox").split())
    for box in root.iter(f"{SVG}rect"):
        x, y, across, down = (float(box.get(name)) for name in ("x", "y", "width", "height"))
        assert left < x < x + across < left + width and top < y < y + down < top + height
    section = picture.section(document)
    assert ("<script" in section, "Mind &lt;it&gt;." in section) == (False, True)


def test_a_text_without_links_gives_a_picture_that_says_so():
    root = ElementTree.fromstring(picture.hierarchy_svg(Document("a", "Hello.")))
    assert "No event" in "".join(root.itertext())
