import asyncio

import pytest

from subevent_core.ui.shell.access import Guard, stored_token


def answer(path, query=b""):
    """The status and the headers that a request without a cookie gets. The app itself gives 200."""
    sent = []

    async def send(message):
        sent.append(message)

    async def app(scope, receive, send):
        await send({"status": 200, "headers": []})

    ((wrap, _, _),) = Guard().middleware
    scope = {"type": "http", "path": path, "query_string": query, "headers": []}
    asyncio.run(wrap(app)(scope, None, send))
    return sent[0]["status"], dict(sent[0]["headers"])


@pytest.mark.parametrize("query", [b"", b"token=", b"token=off", b"token=%FF%C3%A9"])
@pytest.mark.parametrize("path", ["/", "/media/a.csv", "/media/_stcore/health", "/_stcore/metrics"])
def test_nothing_is_served_without_the_token(path, query, monkeypatch):
    monkeypatch.setenv("SUBEVENT_TOKEN", "")
    assert answer(path, query)[0] == 403


def test_the_token_can_be_chosen_or_turned_off(monkeypatch):
    monkeypatch.setenv("SUBEVENT_TOKEN", "our lab")
    status, headers = answer("//other.test/alignment", b"doc=a&token=our+lab")
    assert (status, headers[b"location"]) == (303, b"./alignment?doc=a")
    assert b"HttpOnly" in headers[b"set-cookie"]
    assert answer("/_stcore/health")[0] == 200
    monkeypatch.setenv("SUBEVENT_TOKEN", "off")
    assert answer("/")[0] == 200


def test_a_home_that_cannot_keep_a_token_gives_a_new_one_each_time(home):
    home.write_text("a file")
    assert len({stored_token(), stored_token()} - {""}) == 2
