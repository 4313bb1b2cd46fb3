"""A result as a file to show, made without a browser: SVG, or HTML that adds the text."""

from html import escape

from subevent_core.document import Document
from subevent_core.figures import event_graph, palette
from subevent_core.figures.picture.vector import svg
from subevent_core.figures.text import Highlight, running_text
from subevent_core.figures.view_page import COLOURS, FONT
from subevent_core.subevents.hierarchy import Hierarchy

HEADER = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Subevent Lens</title>
<style>
body {{ max-width: 1280px; margin: 0 auto; padding: 16px; font: 15px {FONT}; }}
body {{ background: {COLOURS["paper"]}; color: {COLOURS["ink"]}; }}
h2 {{ margin: 28px 0 12px; font-size: 1.2em; overflow-wrap: anywhere; }}
p {{ color: {COLOURS["muted"]}; }}
.result {{ display: flex; flex-wrap: wrap; gap: 16px 40px; align-items: flex-start; }}
.result > .lens-text {{ flex: 1 1 420px; }}
.result > svg {{ max-width: 100%; height: auto; }}
</style>
<p>{event_graph.LEGEND} Links that others imply are left out, and an event with several wholes is
repeated with a dashed border.</p>
"""
FOOTER = "</html>\n"


def hierarchy_svg(document: Document) -> str:
    """All of the document's hierarchy, as one SVG image."""
    return svg(event_graph.network(Hierarchy.of(document)), empty="No event is part of another.")


def section(document: Document) -> str:
    """The document's part of an HTML page, which goes between `HEADER` and `FOOTER`."""
    marks = [Highlight(m.start, m.end, palette.MENTION, title=m.id) for m in document.mentions]
    notes = "".join(f"<p>Note: {escape(note)}</p>" for note in document.notes)
    return (
        f'<h2 dir="auto">{escape(document.id)}</h2>{notes}<div class="result">'
        f"{running_text(document.text, marks)}{hierarchy_svg(document)}</div>\n"
    )
