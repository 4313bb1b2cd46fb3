"""What an analysis page shows, kept in its URL."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec
import streamlit as st
from msgspec import Meta, Struct, structs

from subevent_core.analysis.finder import MIN_LINKS
from subevent_core.analysis.slices import Slice
from subevent_core.encoder.similarity import DEFAULT
from subevent_core.ui.shell.callbacks import controlled
from subevent_core.ui.shell.messages import plain
from subevent_core.ui.shell.state import read_link, write_link

Tab = Literal["Scores", "Slices", "Similarity", "Curves", "Audit", "Notes"]
_Cosine = Annotated[float, Meta(ge=-1, le=1)]
_JSON = ("slice", "focus", "range")
#: After a change to any other field, the list of pairs starts from its top.
_KEEP_PAIR = {"pair", "session", "corrected", "facet", "min_links"}


class View(Struct, frozen=True, omit_defaults=True):
    """Each field is one URL parameter.

    Attributes:
        other: The second run, on the Compare page.
        slice: Narrows every figure.
        focus: Narrows only the list of pairs, as do `kind`, `range`, `outcome` and `tag`.
        kind: A kind of contradiction, or on the Compare page a kind of change.
    """

    run: str = ""
    other: str = ""
    session: int | None = None
    tab: Tab = "Scores"
    protocol: str = "All pairs"
    corrected: bool = False
    slice: Slice = Slice()
    focus: Slice = Slice()
    pair: Annotated[int, Meta(ge=0)] | None = None
    facet: str = "sentence_distance"
    min_links: Annotated[int, Meta(ge=5, le=10_000)] = MIN_LINKS
    positive: str = ""
    unit: Literal["mention", "sentence"] = "mention"
    embedder: str = DEFAULT
    range: tuple[_Cosine, _Cosine] = (-1.0, 1.0)
    outcome: str = "Errors"
    threshold: Annotated[float, Meta(ge=0.01, le=1)] = 0.5
    side: Literal["predicted", "gold"] = "predicted"
    kind: str = ""
    tag: str = ""

    @classmethod
    def read(cls, parameters: Mapping[str, str]) -> "View":
        """A parameter that cannot be read keeps its default, with a warning."""
        view = cls()
        for name, text in parameters.items():
            try:
                value = msgspec.json.decode(text) if name in _JSON else text
                view = msgspec.convert(msgspec.to_builtins(view) | {name: value}, cls, strict=False)
            except (msgspec.MsgspecError, RecursionError):
                st.toast(f"The link's setting {plain(name)} is not valid, and was left out.")
        return view

    def parameters(self) -> dict[str, str]:
        """The fields that differ from their defaults, as text."""
        changed = (f for f in structs.fields(self) if getattr(self, f.name) != f.default)
        values = {field.name: getattr(self, field.name) for field in changed}
        return {
            name: value if isinstance(value, str) else msgspec.json.encode(value).decode()
            for name, value in values.items()
        }


class Screen:
    """One page's view in one browser tab. It outlasts a visit to another page."""

    def __init__(self, page: str) -> None:
        self._key = f"{page}.view"
        given = {name: text for name, text in read_link().items() if name in View.__struct_fields__}
        known = st.session_state.get(self._key, View())
        self.show(View.read(given) if given and given != known.parameters() else known)

    @property
    def view(self) -> View:
        view: View = st.session_state[self._key]
        return view

    def show(self, view: View) -> None:
        """Replace the whole view."""
        st.session_state[self._key] = view
        write_link(view.parameters())

    def update(self, **changes: Any) -> None:
        """Change some fields."""
        reset = {} if changes.keys() <= _KEEP_PAIR else {"pair": None}
        self.show(structs.replace(self.view, **reset | changes))

    def bind(self, field: str, options: Any = None) -> dict[str, Any]:
        """Arguments that tie a widget to a field, which must be one of `options` if given."""
        value = getattr(self.view, field)
        if options is not None and value not in options:
            value = next(iter(options))
        return controlled(f"{self._key}.{field}", value, lambda new: self.update(**{field: new}))
