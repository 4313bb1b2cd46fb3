"""How evidence looks, alike in the text, the graph and the plan."""

from dataclasses import dataclass

from subevent_core.analysis.what_if.explanation import strongest
from subevent_core.figures.palette import GOLD, Style
from subevent_core.subevents.alignment import Alignment

FOR = Style("for: points lost without it", "#8a63d2", "", "", "", "none")
AGAINST = Style("against: points gained", GOLD, "", "", "", "none")


@dataclass(frozen=True)
class Mark:
    """A span of evidence, ready to draw.

    Attributes:
        badge: Its side and its points, such as `for 23`.
        opacity: Of its colour as a background. It grows with the points.
    """

    words: range
    text: str
    badge: str
    colour: str
    opacity: float


def marks(alignment: Alignment) -> list[Mark]:
    """The evidence that the figures show, strongest first."""
    return [
        Mark(
            span.words,
            " ".join(span.text.split()),
            f"{'for' if span.change < 0 else 'against'} {100 * abs(span.change):.0f}",
            (FOR if span.change < 0 else AGAINST).colour,
            min(0.5, 0.18 + abs(span.change)),
        )
        for span in strongest(alignment)
    ]
