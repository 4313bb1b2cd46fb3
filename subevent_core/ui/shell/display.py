"""Draw figures, networks and HTML in the page's theme, and hear of clicks on them."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

import streamlit as st
from streamlit.components.v1 import declare_component

from subevent_core.ui.shell.layout import WEB

if TYPE_CHECKING:
    from plotly.graph_objects import Figure
    from pyvis.network import Network


@dataclass(frozen=True)
class Click:
    """One click, reported once.

    Attributes:
        kind: `node` or `edge` in a network, `point` in Plotly, `span` in HTML.
        id: The node's id; the edge's `id` option, else its two ends; the point's `customdata`;
            the element's `data-id`.
        last: Where the reader dragged across several spans, the id of the last.
    """

    kind: str
    id: Any
    last: str | None = None


OnClick = Callable[[Click], None]


def show(
    figure: "Figure | Network", *, key: str | None = None, on_click: OnClick | None = None
) -> Click | None:
    """Draw a Plotly figure or a pyvis network. With a `key`, return the click that led to this run.

    `on_click` gets the same click before the page runs, so all of the page can answer to it.
    In a network, titles are plain text, and text and `color=None` take the theme's colours.
    """
    if hasattr(figure, "get_network_data"):
        nodes, edges, _, height, _, options = figure.get_network_data()
        data = {"nodes": nodes, "edges": edges, "height": height, "options": json.loads(options)}
        return _mount("network", data | {"library": library_path("vis")}, key, on_click)
    config = {"displaylogo": False, "showSendToCloud": False}
    if key is None:
        st.plotly_chart(figure, config=config)
        return None

    # Plotly reports a selection, which a second click would undo. A new key clears it.
    clicks = st.session_state.get(f"{key}.clicks", 0)
    chart = f"{key}.{clicks}"

    def selected() -> None:
        st.session_state[f"{key}.clicks"] = clicks + 1
        for point in st.session_state[chart].selection.points[-1:]:
            click = _click({"kind": "point", "id": point.get("customdata")})
            st.session_state[f"{key}.click"] = click
            if on_click:
                on_click(click)

    st.plotly_chart(figure, key=chart, on_select=selected, selection_mode="points", config=config)
    click: Click | None = st.session_state.pop(f"{key}.click", None)
    return click


def show_html(
    html: str, *, key: str | None = None, on_click: OnClick | None = None
) -> Click | None:
    """Draw HTML from `figures`, which has escaped the user's text. Clicks are as in `show`."""
    if key is None:
        st.html(html)
        return None
    return _mount("html", {"html": html}, key, on_click)


def _mount(
    name: str, data: dict[str, Any], key: str | None, on_click: OnClick | None
) -> Click | None:
    def clicked() -> None:
        if key and on_click and (value := st.session_state[key].get("click")):
            on_click(_click(value))

    component = st.components.v2.component(f"lens_{name}", js=_script(name), isolate_styles=False)
    result = component(data=data | {"clickable": bool(key)}, key=key, on_click_change=clicked)
    return _click(value) if (value := result.get("click")) else None


def _click(value: dict[str, Any]) -> Click:
    id = value["id"]
    return Click(value["kind"], tuple(id) if isinstance(id, list) else id, value.get("last"))


def library_path(name: str) -> str:
    """Where the app serves the JavaScript library `vis` or `plotly`, relative to its components.

    The browser then loads it once, and not from a CDN.
    """
    from subevent_core.figures.view_page import LIBRARIES

    # Declaring a folder as a component makes the server hand out its files.
    return f"{declare_component(name, path=LIBRARIES[name].parent).name}/{LIBRARIES[name].name}"


@cache
def _script(name: str) -> str:
    return (WEB / f"{name}.js").read_text("utf-8")
