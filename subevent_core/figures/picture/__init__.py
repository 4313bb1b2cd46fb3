"""A result as a file to show, made without a browser: SVG, or HTML that adds the text."""

from dataclasses import replace
from html import escape

from subevent_core.document import Document
from subevent_core.figures import event_graph, palette
from subevent_core.figures.picture.vector import svg
from subevent_core.figures.text import Highlight, running_text
from subevent_core.figures.text.passages import passages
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
#: A notebook shows so much of a text that has no words to count.
_CHARACTERS = 10_000


def hierarchy_svg(document: Document) -> str:
    """All of the document's hierarchy, as one SVG image."""
    return svg(event_graph.network(Hierarchy.of(document)), empty="No event is part of another.")


def section(document: Document) -> str:
    """The document's part of an HTML page, which goes between `HEADER` and `FOOTER`."""
    return (
        f'<h2 dir="auto">{escape(document.id)}</h2>{_notes(document.notes)}<div class="result">'
        f"{_marked(document)}{hierarchy_svg(document)}</div>\n"
    )


def page(document: Document) -> str:
    """A whole HTML page for one document."""
    return HEADER + section(document) + FOOTER


def notebook(document: Document) -> str:
    """The text and the hierarchy for a notebook's output: no scripts, and no style sheet.

    Of a long text it shows the start, and says so.
    """
    first, *rest = passages(document)
    end = first.end if rest or len(document.text) <= _CHARACTERS else _CHARACTERS
    full = Hierarchy.of(replace(first, end=end).of(document))
    shown, notes = full.thinned(every_whole=False, limit=event_graph.MAX_LINKS), document.notes
    if end < len(document.text):
        notes += (f"These are the first {end:,} of {len(document.text):,} characters.",)
    if set(full.links) - set(shown.links):
        notes += ("Each event is drawn under one whole. to_pandas() lists every link.",)
    drawing = svg(event_graph.network(shown)) if shown.links else ""
    # Its classes keep MathJax from reading what stands between two dollar signs as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore" style="font:14px {FONT};padding:12px;'
        f'background:{COLOURS["paper"]};color:{COLOURS["ink"]};border-radius:6px">'
        '<div style="display:flex;flex-wrap:wrap;gap:16px 32px;align-items:flex-start">'
        f'<div style="flex:1 1 320px">{_marked(document, end)}</div>{drawing}</div>'
        f"{_notes(notes)}</div>"
    )


def _marked(document: Document, end: int | None = None) -> str:
    marks = [Highlight(m.start, m.end, palette.MENTION, title=m.id) for m in document.mentions]
    return running_text(document.text, marks, end=end)


def _notes(notes: tuple[str, ...]) -> str:
    style = f"color:{COLOURS['muted']};margin:.6em 0"
    return "".join(f'<p style="{style}">Note: {escape(note)}</p>' for note in notes)
