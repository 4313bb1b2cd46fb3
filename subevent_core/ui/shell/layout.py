"""What surrounds every page."""

from pathlib import Path

import streamlit as st

from subevent_core.nn import models
from subevent_core.ui.shell.loading import MODEL_KEY, PARSER_KEY

WEB = Path(__file__).with_name("web")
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
    st.sidebar.selectbox(
        "Model",
        models.available(),
        key=MODEL_KEY,
        persist_state="session",
        help="The shipped models, and those that `subevent train` wrote.",
    )
    st.sidebar.selectbox(
        "Parser",
        models.PARSERS,
        format_func=lambda name: _PARSERS.get(name, name),
        key=PARSER_KEY,
        persist_state="session",
        help="Trankit must be set up first: see `subevent trankit --help`.",
    )
