"""One HTML file that holds its own scripts, for sharing and for notebooks."""

import re
from functools import cache
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader

WEB = Path(__file__).with_name("web")
LIBRARIES = {
    "vis": Path(str(files("pyvis") / "lib/vis-9.1.2/vis-network.min.js")),
    "plotly": Path(str(files("plotly") / "package_data/plotly.min.js")),
}
FONT = "Helvetica, Arial, sans-serif"
#: The light theme. In a dark page, the view swaps each of these for its counterpart.
COLOURS = {"paper": "#ffffff", "ink": "#1d2530", "muted": "#59626e"}
PLOT_LAYOUT: dict[str, Any] = {
    "template": {},
    "font": {"family": FONT, "size": 12, "color": COLOURS["ink"]},
    "paper_bgcolor": COLOURS["paper"],
    "plot_bgcolor": COLOURS["paper"],
    "margin": {"l": 0, "r": 0, "t": 0, "b": 0, "autoexpand": False},
    "showlegend": False,
    "dragmode": False,
}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def xml_text(text: str) -> str:
    """`text` escaped for SVG, with a replacement for each character that XML forbids."""
    return escape(_NOT_XML.sub("\ufffd", text))


def page(
    title: str, *, views: list[dict[str, Any]] | None = None, graph: dict[str, Any] | None = None
) -> str:
    """A page of linked views, or of one graph. Its content policy forbids every request."""
    libraries = [_library(name) for name in (LIBRARIES if views else ["vis"])]
    template = Environment(loader=FileSystemLoader(WEB), autoescape=True).get_template("page.html")
    return template.render(title=title, libraries=libraries, views=views or [], graph=graph)


def frame(html: str, height: float) -> str:
    """A page inside a notebook's output, shut off from the notebook itself."""
    return (
        f'<iframe srcdoc="{escape(html)}" sandbox="allow-scripts allow-downloads" '
        f'style="width:100%;height:{height:.0f}px;border:0"></iframe>'
    )


@cache
def _library(name: str) -> str:
    return LIBRARIES[name].read_text("utf-8").replace("</script", "<\\/script")
