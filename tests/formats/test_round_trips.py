"""What we write reads back equal, and no change to a file gives anything but a clear error."""

import csv
import io
import json
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

import networkx as nx
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from subevent_core import Document, InputError, Mention, Relation, formats
from subevent_core.document import LABELS
from subevent_core.formats import brat, conllu, jsonl, pairs, predictions, writers
from subevent_core.formats.io import tables
from subevent_core.syntax.tree import DocumentTree
from subevent_core.syntax.words import split

awkward = st.sampled_from([*"\r\n\t\u2028\x85\ufeff\"',;=+-@<&/\\.% ", "..", "é", "🌩"])
characters = st.characters(codec="utf-8", exclude_characters="\x00")
texts = st.lists(awkward | characters, min_size=1, max_size=25).map("".join)
names = texts.map(str.strip).filter(bool)


@st.composite
def documents(draw):
    text = draw(texts)
    ends = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    spans = {tuple(span) for span in draw(st.lists(ends, max_size=5))}
    spans = sorted((a, b) for a, b in spans if text[a:b] == text[a:b].strip())
    ids = draw(st.lists(names, min_size=len(spans), max_size=len(spans), unique=True))
    mentions = [Mention(id, a, b, text[a:b]) for id, (a, b) in zip(ids, spans, strict=True)]
    relations = [
        Relation(a, b, draw(st.sampled_from(LABELS)), draw(st.none() | st.floats(0, 1)))
        for a, b in combinations(ids, 2)
    ]
    return Document(draw(names), text).annotated(mentions, relations)


def written(document, format):
    return "".join(writers.write([document], format)).encode()


@given(documents(), st.lists(texts, max_size=2))
def test_json_lines(document, notes):
    words = split(document.text, "en")
    document = replace(document, language="en", notes=tuple(notes), topic="t", words=words)
    content = jsonl.write([document], words=True)
    assert len(content.splitlines()) == 1
    assert formats.read_bytes(content.encode(), "a.jsonl") == [document]


@given(documents())
def test_brat(document):
    files = brat.write(document)
    assert not any(set(name) & set("/\\:") or name.startswith(".") for name in files)
    assert formats.read_uploads(files) == [document]


@given(documents())
def test_csv(document):
    (found,) = predictions.read_bytes(written(document, "csv"), "a.csv", [document])
    assert found.relations == document.relations
    assert found == document or len(document.mentions) < 2


@given(documents())
def test_graphml(document):
    data = written(document, "graphml")
    graph = nx.read_graphml(io.BytesIO(data))
    assert (len(graph), graph.size()) == (len(document.mentions), len(document.relations))
    assert "CHILD-PARENT" not in nx.get_edge_attributes(graph, "label").values()
    (found,) = predictions.read_bytes(data, "a.graphml", [document])
    assert found.relations == document.relations


@given(
    st.lists(
        st.builds(pairs.Pair, names, names, names, st.just(""), st.sampled_from(pairs.LABELS)),
        min_size=1,
    )
)
def test_pair_tables(table):
    assert pairs.read_bytes(pairs.write(table).encode(), "a.csv") == table


@given(texts)
@example("=SUM(A1)")
@example("'=1")
@example(" +1")
def test_no_cell_is_a_formula(text):
    content = tables.write([{"text": text, "size": -1}], ["text", "size"])
    _, (cell, size) = csv.reader(io.StringIO(content, newline=""))
    assert not cell.lstrip().startswith(tuple("=+-@"))
    assert size == "-1"
    assert tables.read_bytes(content.encode(), "a.csv", ["text"])[0].cells["text"] == text


def samples():
    text = "War came. Raids hit."
    words = tuple(
        replace(word, head=None if n % 3 == 0 else n - 1, label="dep")
        for n, word in enumerate(split(text, "en"))
    )
    document = Document("a", text, "en", words).annotated(
        [Mention("1", 0, 3, "War"), Mention("2", 10, 15, "Raids")],
        [Relation("1", "2", "PARENT-CHILD", 0.5)],
    )
    mention = {"id": "a", "trigger_word": "War", "sent_id": 0, "offset": [0, 1]}
    events = [{"id": "A", "mention": [mention]}, {"id": "B", "mention": [mention | {"id": "b"}]}]
    maven = {"tokens": [["War", "came"]], "events": events, "subevent_relations": [["A", "B"]]}
    contents = {
        "a.jsonl": jsonl.write([document], words=True),
        "maven.jsonl": json.dumps(maven),
        "a.conllu": conllu.write(document),
        "a.tsvx": f"Text\t{text}\nEvent\t1\tWar\tX\t0\nEvent\t2\thit\tX\t16\nRelation\t1\t2\tCoref",
        "a.xml": "<ArticleInfo><Text>War</Text><EventMentionInfo><ID>1</ID><AnchorText>War"
        "</AnchorText><Position>0</Position></EventMentionInfo></ArticleInfo>",
        "texts.csv": "id,text\n1,War\n",
        "pairs.csv": pairs.write([pairs.Pair("a", "b", label="NONE", probability=0.5)]),
    }
    return document, {name: content.encode() for name, content in contents.items()} | {
        "a.ann": brat.write(document)["a.ann"],
        "relations.csv": written(document, "csv"),
        "a.graphml": written(document, "graphml"),
    }


DOCUMENT, SAMPLES = samples()
PIECES = [
    *(bytes([byte]) for byte in b'\x00\xff\t\n\r "0129-._,;:#[]{}<>'),
    *(piece.encode() for piece in ["", "9" * 5000, "²", "٣", "null", "1e999", "nan", "1-9\t"]),
    b"\xff\xfe",
]


def read_any(name, data):
    if name == "pairs.csv":
        pairs.read_bytes(data, name)
    elif name in ("relations.csv", "a.graphml"):
        predictions.read_bytes(data, name, [DOCUMENT])
    else:
        text = {"a.txt": DOCUMENT.text.encode()} if name == "a.ann" else {}
        for document in formats.read_uploads({name: data, **text}):
            assert all(document.text[m.start : m.end] == m.text for m in document.mentions)
            assert jsonl.write([document]).encode()
            if document.parsed:
                heads = DocumentTree.of(document).heads
                arcs = nx.DiGraph((head, word) for word, head in enumerate(heads))
                assert nx.is_arborescence(arcs)


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=15)
@given(st.randoms(use_true_random=True))
def test_damaged_files_are_read_soundly_or_refused(name, random):
    read_any(name, SAMPLES[name])
    for _ in range(20):
        data = bytearray(SAMPLES[name])
        for _ in range(random.randint(1, 3)):
            start = random.randrange(len(data) + 1)
            data[start : start + random.choice([0, 1, 1, 4, 30])] = random.choice(PIECES)
        with suppress(InputError):
            read_any(name, bytes(data))
