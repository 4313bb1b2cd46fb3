"""Streamlit widgets and cached resources that the pages share. Importing this loads no model."""

from subevent_core.ui.shell.display import Click, show, show_html
from subevent_core.ui.shell.layout import frame, sidebar
from subevent_core.ui.shell.loading import lens, model_name, parser_name, wait_for
from subevent_core.ui.shell.messages import errors, notes, plain
from subevent_core.ui.shell.state import (
    current_corpus,
    current_document,
    current_pair,
    examples,
    follow_text,
    open_alignment,
    set_document,
    show_text,
)

__all__ = [
    "Click",
    "current_corpus",
    "current_document",
    "current_pair",
    "errors",
    "examples",
    "follow_text",
    "frame",
    "lens",
    "model_name",
    "notes",
    "open_alignment",
    "parser_name",
    "plain",
    "set_document",
    "show",
    "show_html",
    "show_text",
    "sidebar",
    "wait_for",
]
