"""All the figures of one alignment, linked: the app, the HTML file and notebooks show the same."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from subevent_core.analysis.what_if import explanation
from subevent_core.document import Document
from subevent_core.errors import InputError
from subevent_core.figures import alignment_charts, transport_heatmap
from subevent_core.figures.alignment_svg import graph_svg, plan_svg
from subevent_core.figures.dependency_graph import drawing, links, nearest
from subevent_core.figures.evidence_marks import AGAINST, FOR, marks
from subevent_core.figures.palette import LABELS, ROLES, tint
from subevent_core.figures.text import Highlight, legend, running_text, shortened
from subevent_core.figures.view_page import frame, page
from subevent_core.subevents.alignment import IN_GRAPH, Alignment

#: The most words, and the most cells of a plan, that a view draws.
MAX_WORDS, MAX_CELLS = 3000, 60_000


@dataclass(frozen=True)
class AlignmentView:
    """An alignment's linked figures. As a cell's value, it shows itself in a notebook.

    Attributes:
        before: The alignment without the what-if, to compare probabilities with.
        gold: The annotated document, whose label is shown beside the model's.
        compact: Only the prediction, the text and the graph.
        plan: A compact view has the plan in place of the graph.
        measuring: Say that the evidence is on its way.
    """

    alignment: Alignment
    before: Alignment | None = None
    gold: Document | None = None
    compact: bool = False
    plan: bool = False
    measuring: bool = False

    def html(self) -> str:
        """One self-contained file."""
        return to_html([self])

    def json(self) -> str:
        """The alignment as one line. Under a what-if, `before` holds the prediction without it."""
        record = self.alignment.to_record()
        if before := self.before:
            record["before"] = {"label": before.label, "probabilities": before.probabilities}
        return json.dumps(record, ensure_ascii=False)

    def messages(self) -> list[str]:
        """What a reader of `json` should also be told."""
        return [*self.alignment.document.notes, *explanation.cautions(self.alignment)]

    def _repr_html_(self) -> str:
        return frame(self.html(), 640 if self.compact else 1100)

    def data(self) -> dict[str, Any]:
        """What `web/view.js` draws. Only `texts` and `legend` are HTML, and they are escaped."""
        alignment, before = self.alignment, self.before
        named = explanation.names(alignment)
        if len(named) > MAX_WORDS or alignment.plan.size > MAX_CELLS:
            raise InputError(
                f"{alignment.document.id}: this alignment has {len(named):,} words and "
                f"{alignment.plan.size:,} cells, and the figures hold {MAX_WORDS:,} and "
                f"{MAX_CELLS:,}. Use the default preset or a nearer pair, or read it as JSON."
            )
        source, target = alignment.source, alignment.target
        gold = self.gold and explanation.gold(self.gold, source.id, target.id)
        whose = "Model-labelled" if self.gold and self.gold.labelled_by == "model" else "Gold"
        spans, planned = marks(alignment), bool(alignment.rows) and (self.plan or not self.compact)
        graphs = {"pruned": drawing(alignment), "full": drawing(alignment, full=True)}
        return {
            "pair": f"{alignment.document.id} {source.id} {target.id}",
            "compact": self.compact,
            "graphless": self.compact and self.plan,
            "measuring": self.measuring,
            "sentences": {
                "claim": explanation.claim(alignment.label, source.text, target.text),
                "label": alignment.label,
                "gold": gold and f"{'✓' if gold == alignment.label else '✗'} {whose}: {gold}",
                "why": "Measuring the evidence…" if self.measuring else explanation.why(alignment),
                "change": before and explanation.change(before, alignment),
                "summary": explanation.summary(alignment),
                "decision": explanation.decision(alignment),
                "method": explanation.method(alignment),
                "solver": explanation.convergence(alignment),
            },
            "cautions": explanation.cautions(alignment),
            "bars": [
                {"label": label, "colour": LABELS[label].colour, "now": probability}
                | {"before": before and before.probabilities[label]}
                for label, probability in alignment.probabilities.items()
            ],
            "texts": {"pruned": marked_text(alignment), "full": marked_text(alignment, full=True)},
            "evidence": [
                {"words": [*mark.words], "text": shortened(mark.text, 26), "badge": mark.badge}
                | {"colour": tint(mark.colour, mark.opacity)}
                for mark in spans
            ],
            "legend": legend(
                [
                    *([FOR, AGAINST] if spans or self.measuring else []),
                    *(ROLES[role] for role in (*IN_GRAPH, "nil")),
                ]
            ),
            "links": links(alignment),
            "words": _words(alignment, named),
            "graphs": {name: vars(graph) for name, graph in graphs.items()},
            "svgs": {name: graph_svg(alignment, graph) for name, graph in graphs.items()}
            | {"heatmap": plan_svg(alignment) if planned else None},
            **({"heatmaps": _heatmaps(alignment)} if planned else {}),
            **({} if self.compact else _charts(alignment)),
        }


def to_html(views: Sequence[AlignmentView]) -> str:
    """One self-contained file with a view for each pair."""
    title = ", ".join(dict.fromkeys(view.alignment.document.id for view in views))
    return page(f"Alignment: {title}", views=[view.data() for view in views])


def marked_text(alignment: Alignment, *, full: bool = False) -> str:
    """The pair's sentences as HTML, each word marked with its role.

    Unless `full`, a sentence that the path only passes through is cut down to its root.
    """
    document, parts = alignment.document, []
    whole = {document.words[w].sentence for w in alignment.words_with("event", "kept", "nil")}
    whole |= {document.words[mark.words[0]].sentence for mark in marks(alignment)}
    shown = enumerate(
        word
        for word in explanation.shown_words(alignment)
        if full or document.words[word].sentence in whole or alignment.roles[word] in IN_GRAPH
    )
    for _, run in groupby(shown, key=lambda place: place[1] - place[0]):
        spans = []
        for _, index in run:
            word, role = document.words[index], alignment.roles[index]
            css = "font-weight:700;" if role == "event" else "background:none;"
            css += "opacity:0.55;" * (role == "outside")
            css += "text-decoration:line-through;" * (index in alignment.what_if.hide)
            spans.append(
                Highlight(word.start, word.end, ROLES[role], str(index), ROLES[role].meaning, css)
            )
        parts.append(running_text(document.text, spans, spans[0].start, spans[-1].end))
    return "<span> […] </span>".join(parts)


def _words(alignment: Alignment, named: dict[int, str]) -> dict[int, dict[str, Any]]:
    reasons, facts = explanation.reasons(alignment), explanation.facts(alignment)
    forced, near = alignment.what_if.keep | alignment.what_if.drop, nearest(alignment)
    return {
        word: {
            "name": name,
            "role": alignment.roles[word],
            "reason": reasons[word],
            "facts": list(facts[word].items()),
            "forced": word in forced,
            "hidden": word in alignment.what_if.hide,
            "near": near[word],
            "root": alignment.document.words[word].head is None,
        }
        for word, name in named.items()
    }


def _charts(alignment: Alignment) -> dict[str, Any]:
    charts: dict[str, Any] = {}
    if alignment.removals:
        charts["influence"] = alignment_charts.influence(alignment)
    if alignment.rows and alignment.what_if.solver != "pot":
        charts["convergence"] = alignment_charts.convergence(alignment)
    return charts


def _heatmaps(alignment: Alignment) -> dict[str, Any]:
    """The browser puts their rows in text order itself."""
    return {
        scale: transport_heatmap.specification(
            alignment, normalised=scale == "shares", kept_first=True
        )
        for scale in ("shares", "raw")
    }
