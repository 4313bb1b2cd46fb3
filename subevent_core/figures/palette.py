"""One colour for each label and role, and a mark that tells it apart without colour.

The hues follow Okabe and Ito's colour-blind-safe set, at a lightness that shows on both white
and near-black, so no figure needs to know the theme.
"""

from dataclasses import dataclass

from subevent_core.document import CHILD_PARENT, COREF, NOREL, PARENT_CHILD

BLUE, ORANGE, GREEN, PINK = "#2b83c6", "#d9730d", "#0a9e77", "#c46a9e"
SKY, GOLD, GREY, PALE = "#56b4e9", "#c9a400", "#8a8f98", "#b4b9c1"
#: For series that are neither labels nor roles, such as systems or languages.
SERIES = (BLUE, ORANGE, GREEN, PINK, SKY, GOLD, GREY)


@dataclass(frozen=True)
class Style:
    """How one label or role is drawn.

    Attributes:
        meaning: In plain words, for a legend.
        mark: A character for legends, tables and axis labels.
        symbol: A Plotly marker symbol.
        shape: A pyvis node shape.
        line: A CSS border style, for the underline in running text.
    """

    meaning: str
    colour: str
    mark: str
    symbol: str
    shape: str
    line: str

    def tint(self, opacity: float = 0.18) -> str:
        """The colour as a background that text in either theme can be read on."""
        return tint(self.colour, opacity)


def tint(colour: str, opacity: float) -> str:
    """`#rrggbb` made translucent, in a form that CSS, Plotly and pyvis all read."""
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity:.3f})"


LABELS = {
    PARENT_CHILD: Style("contains", BLUE, "▼", "triangle-down", "triangleDown", "solid"),
    CHILD_PARENT: Style("is part of", ORANGE, "▲", "triangle-up", "triangle", "dashed"),
    COREF: Style("is the same event as", GREEN, "◆", "diamond", "diamond", "double"),
    NOREL: Style("is unrelated to", GREY, "○", "circle-open", "dot", "dotted"),
}
#: The labels of the coreference models look like their counterparts.
LABELS |= {"IDENTITY": LABELS[COREF], "PART-WHOLE": LABELS[PARENT_CHILD], "NONE": LABELS[NOREL]}

ROLES = {
    "event": Style("event", ORANGE, "★", "star", "star", "double"),
    "path": Style("on the dependency path", BLUE, "■", "square", "square", "solid"),
    "kept": Style("kept: aligned to a path word", GREEN, "●", "circle", "dot", "dashed"),
    "bridge": Style("kept to connect the graph", PINK, "◆", "diamond", "diamond", "dotted"),
    "nil": Style("dropped: aligned to NIL", GREY, "×", "x", "triangleDown", "none"),
    "outside": Style("never a candidate", PALE, "·", "circle-open", "text", "none"),
}

#: An event mention in running text, and the one that the reader picked.
MENTION = Style("event", GOLD, "●", "circle", "box", "solid")
SELECTED = Style("selected", PINK, "★", "star", "box", "solid")
