"""A mention in its sentence, and the probabilities of a pair's labels, as HTML."""

from collections.abc import Mapping
from html import escape

from subevent_core.coreference.graph import Found
from subevent_core.figures import palette
from subevent_core.figures.text import Highlight, isolated, running_text


def sentence(found: Found) -> str:
    """A mention highlighted in its sentence, under its article and description, as HTML."""
    start = found.span.offset
    mark = Highlight(start, start + len(found.span.text), palette.SELECTED)
    said = f"{isolated(found.article)} · {isolated(str(found.description))}"
    source = f'<div style="opacity:.65;font-size:.8em">{escape(said)}</div>'
    return source + running_text(found.span.context, [mark])


def bars(probabilities: Mapping[str, float]) -> str:
    """A bar for each label's probability, as HTML."""
    rows = (
        f'<span>{style.mark} {label}</span><span style="background:{style.tint(0.12)}">'
        f'<span style="display:block;height:100%;width:{value:.1%};background:{style.colour}">'
        f"</span></span><span>{value:.2f}</span>"
        for label, value in probabilities.items()
        for style in [palette.LABELS[label]]
    )
    layout = "display:grid;grid-template-columns:auto 1fr auto;gap:.5em .8em;max-width:36em"
    return f'<div style="{layout}">{"".join(rows)}</div>'
