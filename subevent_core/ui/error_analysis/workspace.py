"""The run and session that the Error analysis page works on, and the controls that choose them."""

from collections.abc import Callable
from functools import lru_cache

import streamlit as st
from msgspec import structs

from subevent_core.analysis import exchange
from subevent_core.analysis.run import Run, corrected, protocols
from subevent_core.analysis.sessions import Annotations, Session
from subevent_core.analysis.store import Store
from subevent_core.ui.error_analysis import runs
from subevent_core.ui.error_analysis.view import Screen, View
from subevent_core.ui.shell.callbacks import controlled, guarded
from subevent_core.ui.shell.messages import plain

_RUN = "A run is one system's predictions beside the gold labels of some documents."
_SESSION = "A session holds your tags, notes, corrections and saved slices for one run."


class Workspace:
    """Opens what the URL names, else the session last worked on, else the newest run.

    Attributes:
        saved: The run as it is stored.
        whole: The same, with the session's corrections if the view asks for them.
        run: `whole` under the view's protocol.
        notes: The session's content, which is empty until there is a session.
    """

    def __init__(self) -> None:
        self.store, self.screen = Store(), Screen("analysis")
        with st.container():  # Holds what only a first visit shows, so the rest keeps its place.
            self._settle()
        view = self.screen.view
        self.session = next((s for s in self.sessions if s.id == view.session), None)
        self.notes = self.session.read() if self.session else Annotations(self.names[view.run])
        self._choosers()
        self.saved = self.whole = runs.load(self.store, view.run)
        if view.corrected and self.notes.corrections:
            self.whole = _corrected(self.saved, tuple(self.notes.corrections.items()))
        self.run = protocols(self.whole).get(view.protocol, self.whole)
        self.link = view.parameters()
        if self.session and self.notes.view != self.link:
            guarded(lambda: self._session().remember(self.link))()

    def edit(self, change: Callable[[Session], object]) -> None:
        """Store a change, in a new session if there is none yet, and then acknowledge it."""
        change(self._session())
        st.toast("Saved", icon=":material/check:", duration=1)

    def editing(self, change: Callable[[Session], object]) -> Callable[[], None]:
        """`edit` as a callback."""
        return guarded(lambda: self.edit(change))

    def analysis(self) -> exchange.Analysis:
        """The run with what the session holds at this moment, other tabs' changes included."""
        notes = self.session.read() if self.session else self.notes
        return exchange.Analysis(self.saved, self.run_name, structs.replace(notes, view=self.link))

    def _session(self) -> Session:
        if self.session is None:
            run = self.screen.view.run
            begun = (s for s in Session.all(self.store) if s.run == run)  # In another tab.
            fresh = Annotations(self.run_name)
            self.session = next(begun, None) or Session.create(self.store, run, fresh)
            self.screen.update(session=self.session.id)
        return self.session

    def _settle(self) -> None:
        """Make the view name a run, and a session of that run, that exist."""
        self.sessions, view = Session.all(self.store), self.screen.view
        if view.run not in runs.run_names(self.store):
            if view.run:
                st.warning("The link's run is not on this machine. Import its session to see it.")
            self._open_run(self.sessions[0].run if self.sessions else runs.newest(self.store).id)
        else:
            own = [session.id for session in self.sessions if session.run == view.run]
            if view.session not in own:
                self.screen.update(session=next(iter(own), None))
        self.names = runs.run_names(self.store)
        self.run_name = self.store.find(self.screen.view.run).name

    def _open_run(self, id: str) -> None:
        if own := [session for session in self.sessions if session.run == id]:
            self._open_session(own[0])
        else:
            self.screen.show(View(run=id))

    def _open_session(self, session: Session) -> None:
        view = View.read(session.read().view)
        self.screen.show(structs.replace(view, run=session.run, session=session.id))

    def _choosers(self) -> None:
        view, sessions = self.screen.view, {session.id: session for session in self.sessions}
        self.bar = st.container(horizontal=True, vertical_alignment="bottom")
        with self.bar:
            chosen = controlled("analysis.run", view.run, self._open_run)
            st.selectbox("Run", self.names, format_func=self.names.__getitem__, help=_RUN, **chosen)
            st.selectbox(
                "Session",
                sessions,
                index=0 if view.session else None,
                format_func=lambda id: sessions[id].name,
                placeholder="Starts with your first tag or note",
                help=_SESSION,
                **controlled(
                    "analysis.session", view.session, lambda id: self._open_session(sessions[id])
                ),
            )
            runs.new_run(self.store, lambda saved: self._open_run(saved.id))
            with st.popover("Manage", icon=":material/folder:"), st.container(width=380):
                self._manage()

    def _manage(self) -> None:
        def start() -> None:
            name = st.session_state["analysis.name"] or self.run_name
            session = Session.create(self.store, self.screen.view.run, Annotations(name))
            self.screen.update(session=session.id)

        def add() -> None:
            if file := st.session_state["analysis.import"]:
                analysis = exchange.Analysis.read(file.getvalue(), file.name)
                self._open_session(analysis.add_to(self.store))

        def delete() -> None:
            st.session_state["analysis.sure"] = False
            if self.session:
                self.session.delete()
            else:
                self.store.delete(self.screen.view.run)
                self.screen.show(View())

        with st.form("analysis.naming", border=False, clear_on_submit=True):
            st.text_input("Session name", key="analysis.name")
            with st.container(horizontal=True):
                # Enter presses the first button.
                renamed = self.editing(lambda s: s.rename(st.session_state["analysis.name"]))
                st.form_submit_button(
                    "Rename this one", on_click=renamed, disabled=not self.session
                )
                st.form_submit_button("Start a new session", on_click=guarded(start))
        st.file_uploader("Import a session", "zip", key="analysis.import", on_change=guarded(add))
        kind = "session" if self.session else "run"
        sure = st.checkbox(
            f"Delete the {kind} “{plain(self.notes.name)}” for good", key="analysis.sure"
        )
        st.button(f"Delete the {kind}", on_click=guarded(delete), disabled=not sure)


@lru_cache(maxsize=2)
def _corrected(run: Run, labels: tuple[tuple[int, str], ...]) -> Run:
    return corrected(run, dict(labels))
