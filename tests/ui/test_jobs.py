import threading

import pytest
import streamlit as st
import torch

from subevent_core.ui.shell import jobs


class Endless:
    """Work that runs a layer until it is stopped or let go."""

    def __init__(self):
        self.started, self.ended, self.let_go = (threading.Event() for _ in range(3))

    def __call__(self, progress):
        try:
            while not self.let_go.wait(0.005):
                torch.nn.Identity()(0)
                self.started.set()
            return "result"
        finally:
            self.ended.set()


@pytest.fixture(autouse=True)
def tab(monkeypatch):
    monkeypatch.setattr(st, "session_state", {})


def test_a_new_question_stops_the_job_before_and_the_same_one_does_not():
    first, second = Endless(), Endless()
    job = jobs.latest("slot", "one text", first)
    assert first.started.wait(60)
    assert jobs.latest("slot", "one text", second) is job
    newer = jobs.latest("slot", "another text", second)
    assert first.ended.wait(60) and second.started.wait(60)
    second.let_go.set()
    assert newer.result("") == "result"


def test_closing_the_tab_stops_its_job_but_not_a_shared_one(monkeypatch):
    monkeypatch.setattr(jobs, "GRACE", 0.01)
    own, shared, closed = Endless(), Endless(), threading.Event()
    jobs.Job(own, lambda: not closed.is_set())
    load = jobs.Job(shared)
    assert own.started.wait(60) and not own.ended.is_set()
    closed.set()
    assert own.ended.wait(60)
    shared.let_go.set()
    assert load.result("") == "result"
