"""What surrounds every page."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from subevent_core.nn import models
from subevent_core.ui.shell.loading import MODEL_KEY, PARSER_KEY, model_name
from subevent_core.ui.shell.messages import plain

WEB = Path(__file__).with_name("web")
_MODELS = {
    "fast": "Quick, and trained on six languages. *accurate* is slower, and for English only.",
    "accurate": "For English only. It is slower than *fast*, and downloads 2 GB more.",
}
_PARSERS = {"builtin": "Built-in", "trankit": "Trankit"}


def frame() -> None:
    """Set the window's icon and the page's width and styles."""
    # Given a Material icon, the browser would fetch it from another host.
    st.set_page_config(
        page_icon=(WEB / "icon.svg").read_text("utf-8"), layout="wide", initial_sidebar_state=230
    )
    st.logo((WEB / "logo.svg").read_text("utf-8"), size="large")
    st.html(WEB / "app.css")


def sidebar() -> None:
    """The choices that hold for every page."""
    _choice(
        "Model",
        models.available(),
        key=MODEL_KEY,
        help="The shipped models, and those that `subevent train` wrote.",
    )
    st.sidebar.caption(_MODELS.get(model_name(), "A model that was trained on this machine."))
    _choice(
        "Parser",
        models.PARSERS,
        format_func=lambda name: _PARSERS.get(name, name),
        key=PARSER_KEY,
        help="Trankit must be set up first: see `subevent trankit --help`.",
    )


def _choice(label: str, options: Sequence[str], *, key: str, **more: Any) -> None:
    """A box that follows the URL's parameter of the same name, where a link has one."""
    name = label.lower()

    def chosen() -> None:
        if name in st.query_params:
            st.query_params[name] = st.session_state[key]

    if (linked := st.query_params.get(name)) in options:
        st.session_state[key] = linked
    shown = st.sidebar.selectbox(
        label, options, key=key, persist_state="session", on_change=chosen, **more
    )
    if linked and linked not in options:
        message = f'The link names the {name} "{linked}", which is not here. You see "{shown}".'
        st.warning(plain(message), icon=":material/warning:")
