"""The token that keeps the other accounts of a shared machine out of the app.

The link that the app prints holds the token. A browser that has shown it once gets a cookie, and
is sent on to the same view without the token, so that the address bar is safe to share.
"""

import os
import secrets
import threading
import time
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote, urlencode

import streamlit as st
from jinja2 import Template
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from subevent_core import paths

_YEAR = 365 * 24 * 3600
#: How long the link that is handed to the browser holds.
_TICKET_SECONDS = 120


def stored_token() -> str:
    """The user's token, which stays the same from one start to the next if it can be stored."""
    file, fresh = paths.home() / "token", secrets.token_urlsafe(24)
    with suppress(OSError), open(file, "x", opener=_private) as new:
        new.write(fresh)
    with suppress(OSError, UnicodeError):
        return file.read_text("utf-8").strip() or fresh
    return fresh


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


class Guard:
    """Gives `st.App` its `middleware`, and a `lifespan` that prints and opens the link."""

    def __init__(self) -> None:
        self._tickets: dict[str, float] = {}

    @cached_property
    def token(self) -> str | None:
        """`SUBEVENT_TOKEN`, or else the stored one. None where that variable is `off`."""
        token = os.environ.get("SUBEVENT_TOKEN") or stored_token()
        return None if token == "off" else token

    @property
    def middleware(self) -> list[Middleware]:
        """Refuses every request and connection that has neither the token nor the cookie."""
        return [Middleware(self._around)]

    @asynccontextmanager
    async def lifespan(self, app: object) -> AsyncIterator[None]:
        """Print the link, and open it unless the machine has no screen."""
        print("\n  Subevent Lens is running. Ctrl+C stops it.\n")
        print(f"  URL: {link(self.token)}\n", flush=True)
        if not st.get_option("server.headless"):
            address = link(self.ticket())
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        yield

    def ticket(self) -> str | None:
        """Stands in for the token once, since all accounts can read a browser's command line."""
        if self.token is None:
            return None
        self._tickets[ticket := secrets.token_urlsafe(24)] = time.monotonic() + _TICKET_SECONDS
        return ticket

    def _around(self, app: ASGIApp) -> ASGIApp:
        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            answer = None
            if self.token and scope["type"] != "lifespan":
                answer = self._answer(HTTPConnection(scope), self.token)
            await (answer or app)(scope, receive, send)

        return guarded

    def _answer(self, request: HTTPConnection, token: str) -> ASGIApp | None:
        """What to send in place of the app's own answer, if anything."""
        # Browsers share cookies between ports, so each token has a cookie of its own.
        name, key = f"subevent-{_digest('name', token)[:12]}", _digest("cookie", token)
        known = _same(request.cookies.get(name, ""), key)
        if request.scope["type"] == "websocket":
            return None if known else WebSocketClose()
        given = request.query_params.get("token")
        base = st.get_option("server.baseUrlPath").strip("/")
        health = request.scope["path"] == f"/{base}/_stcore/health".replace("//", "/")
        if health or (known and given is None):
            return None
        view = [item for item in request.query_params.multi_items() if item[0] != "token"]
        ticketed = self._tickets.pop(given or "", 0) > time.monotonic()
        if not (known or ticketed or _same((given or "").strip(), token)):
            return _form(view, wrong=given is not None)
        # A relative address holds behind a proxy too, and cannot lead to another site.
        page = quote(request.scope["path"].rpartition("/")[2])
        response = RedirectResponse(f"./{page}{'?' if view else ''}{urlencode(view)}", 303)
        response.set_cookie(name, key, _YEAR, httponly=True, secure=request.url.is_secure)
        return response


def link(token: str | None) -> str:
    """The app's address as its users type it, with the token if there is one."""
    hosts = [host for host in st.get_option("server.allowedHosts") if "*" not in host]
    host = hosts[0] if hosts else st.get_option("browser.serverAddress")
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    base = st.get_option("server.baseUrlPath").strip("/")
    address = f"{scheme}://{host}:{st.get_option('server.port')}/{base}".rstrip("/")
    return f"{address}/?{urlencode({'token': token})}" if token else address


def _digest(purpose: str, token: str) -> str:
    return sha256(f"{purpose} {token}".encode()).hexdigest()


def _same(given: str, expected: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), expected.encode())


def _form(view: list[tuple[str, str]], *, wrong: bool) -> Response:
    source = (Path(__file__).with_name("web") / "token.html").read_text("utf-8")
    page = Template(source, autoescape=True).render(view=view, wrong=wrong)
    return HTMLResponse(page, 403, {"Cache-Control": "no-store"})
