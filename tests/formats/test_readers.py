import io
import json

import openpyxl
import pytest

from subevent_core import InputError, formats, limits
from subevent_core.formats import corpora, jsonl, pairs, predictions
from subevent_core.formats.corpora import meantime
from subevent_core.formats.io import tables

TEXT = "During the storm, waves flooded the café."
RECORD = {
    "id": "storm",
    "text": TEXT,
    "mentions": [
        {"id": "1", "start": 11, "end": 16, "text": "storm"},
        {"id": "2", "start": 24, "end": 31, "text": "flooded"},
    ],
    "relations": [{"source": "1", "target": "2", "label": "PARENT-CHILD"}],
}
TSVX = (
    f"Text\t{TEXT}\nEvent\t1\tstorm\tOccurrence\t11\nEvent\t2\tflooded\tOccurrence\t24\n"
    "Relation\t1\t2\tSuperSub\ttrue\tstorm\tflooded\n"
)
ANN = "T1\tEVENT 11 16\tstorm\nT2\tEVENT 24 31\tflooded\nR1\tSuperSub Arg1:T1 Arg2:T2\n"
PAIRS = "mention_a,mention_b,label,whole\nstorm,café dicht,PART-WHOLE,a\nbrand,vuur,IDENTITY,\n"


def xml(text, events, links):
    events = "".join(
        f"<EventMentionInfo><ID>{n}</ID><AnchorText>{word}</AnchorText>"
        f"<Position>{text.index(word)}</Position></EventMentionInfo>"
        for n, word in enumerate(events, 1)
    )
    links = "".join(
        f"<HierarchyRelationInfo><SuperEventID>{a}</SuperEventID><SubEventID>{b}</SubEventID>"
        f"<Type>{label}</Type></HierarchyRelationInfo>"
        for a, b, label in links
    )
    return f"<ArticleInfo><Text>{text}</Text>{events}{links}</ArticleInfo>"


SAMPLES = {
    "storm.jsonl": json.dumps(RECORD, ensure_ascii=False) + "\n",
    "storm.json": json.dumps([RECORD], indent=2, ensure_ascii=False),
    "storm.tsvx": TSVX,
    "storm.xml": xml(TEXT, ["storm", "flooded"], [(1, 2, "SuperSub")]),
}


def one(content, name):
    (document,) = formats.read_bytes(content.encode(), name)
    return document


def links(document):
    text = {m.id: m.text for m in document.mentions}
    return {(text[r.source], r.label, text[r.target]) for r in document.relations}


def workbook(*sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_every_format_gives_the_same_document_however_it_is_saved(name, encoding, end):
    (document,) = formats.read_bytes(SAMPLES[name].replace("\n", end).encode(encoding), name)
    expected = jsonl.from_record(RECORD)
    assert (document.id, document.text) == ("storm", TEXT)
    assert (document.mentions, document.relations) == (expected.mentions, expected.relations)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_format_is_known_under_the_name_txt(name):
    assert links(one(SAMPLES[name], "storm.txt")) == {("storm", "PARENT-CHILD", "flooded")}


def test_plain_text_keeps_its_characters():
    text = " One\r\nline\u2028two\rthree\u00a0\n\n"
    assert formats.read_bytes(text.encode("utf-8-sig"), "a.txt")[0].text == text


@pytest.mark.parametrize("indent", [None, 1])
def test_json_in_a_code_page_is_read(indent):
    texts = ["Plain.", "Fırtına sırasında ağaçlar devrildi ve ışıklar söndü.", "Işık."]
    records = [{"text": text} for text in texts]
    parts = [records] if indent else records
    content = "\n".join(json.dumps(part, ensure_ascii=False, indent=indent) for part in parts)
    assert [d.text for d in formats.read_bytes(content.encode("cp1254"), "a.json")] == texts


def test_joined_json_lines_keep_their_own_encodings_and_a_line_of_both_is_named():
    line = '{"text": "Een café in België."}\n'
    data = line.encode("cp1252") + line.encode()
    assert {d.text for d in formats.read_bytes(data, "a.jsonl")} == {"Een café in België."}
    with pytest.raises(InputError, match=r"^a.jsonl, line 3.*0xE9.*Save it as UTF-8"):
        formats.read_bytes(data + line.encode().replace("é".encode(), b"\xe9"), "a.jsonl")


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.pdf", b"%PDF-1.4\nall ASCII", "a PDF"),
        ("a.txt", b"%PDF-1.7\n\xe2\xe3", "a PDF"),
        ("a.docx", b"PK\x03\x04", "Office"),
        ("a.rtf", b"{\\rtf1 storm}", "RTF"),
        ("a.jsonl", b"\x1f\x8b\x08", "gzip"),
        ("a.bin", bytes(range(256)) * 9, "binary"),
        ("a.txt", b"storm\x00\x00\x01", "binary"),
        ("a.xlsx", b"PK\x03\x04 cut", "workbook"),
        ("a.jsonl", b"", "no text"),
        ("a.jsonl", b'{"format": 2, "body": []}', "newer"),
        ("a.jsonl", b'{"text": "a"}\n{"text": "b', "line 2: .*JSON"),
        ("a.jsonl", b'{"body": "a"}', "missing.*text"),
        ("a.jsonl", b'{"text": "a", "x": ' + b"[" * 32 + b"]" * 32 + b"}", "32 levels"),
        ("a.jsonl", b"[" * 200_000, "32 levels"),
        ("a.jsonl", b'{"text": "a \\ud800"}', "JSON"),
        ("a.jsonl", json.dumps(RECORD).replace("11", "10").encode(), "' storm', not 'storm'"),
        ("a.jsonl", json.dumps(RECORD).replace("PARENT-CHILD", "partof").encode(), "partof"),
        ("a.tsvx", TSVX.replace("11", "12").encode(), "not 'storm'"),
        ("a.tsvx", TSVX.replace("11", "x").encode(), "line 2"),
        ("a.xml", b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "entities"),
        ("a.xml", b"<Document/>", "not HiEve's"),
        ("a.jsonl", json.dumps(RECORD).replace('"2", "l', '"\\n", "l').encode(), "must join"),
        ("a.txt", "Café\n".encode() + "Café in België.".encode("cp1252"), "line 1: .* is UTF-8"),
        ("a.ann", ANN.encode(), "need their text"),
        ("a.csv", PAIRS.encode(), "subevent corefer"),
        ("a.txt", b"a" * (limits.MAX_CHARACTERS + 1), "over the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_refused_by_name_and_cause(name, data, cause):
    with pytest.raises(InputError, match=f"^{name}.*{cause}"):
        formats.read_bytes(data, name)


def test_a_file_over_the_limit_is_refused_but_json_lines_is_streamed(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 100)
    (tmp_path / "a.txt").write_text("a" * 101)
    (tmp_path / "a.jsonl").write_text('{"text": "a"}\n' * 50)
    with pytest.raises(InputError, match="101 bytes, over the limit"):
        list(formats.read(tmp_path / "a.txt"))
    assert [d.id for d in formats.read(tmp_path / "a.jsonl")] == [f"a-{n}" for n in range(1, 51)]


def test_hieve_xml_is_closed_under_coreference_and_transitivity():
    words = ["war", "battle", "fight", "shot"]
    drawn = [(1, 2, "SuperSub"), (2, 3, "Coref"), (3, 4, "SuperSub")]
    assert links(one(xml(" ".join(words), words, drawn), "a.xml")) == {
        *(("war", "PARENT-CHILD", part) for part in words[1:]),
        ("battle", "COREF", "fight"),
        ("battle", "PARENT-CHILD", "shot"),
        ("fight", "PARENT-CHILD", "shot"),
    }


def test_maven_links_between_events_hold_for_all_their_mentions():
    def mention(id, word, sentence, token):
        return {"id": id, "trigger_word": word, "sent_id": sentence, "offset": [token, token + 1]}

    record = {
        "id": "m",
        "tokens": [["A", "raid", "began"], ["The", "war", "was", "a", "conflict"]],
        "events": [
            {"id": "A", "mention": [mention("a", "raid", 0, 1)]},
            {"id": "B", "mention": [mention("b", "war", 1, 1), mention("c", "conflict", 1, 4)]},
        ],
        "subevent_relations": [["B", "A"]],
    }
    assert links(one(json.dumps(record), "valid.jsonl")) == {
        ("raid", "CHILD-PARENT", "war"),
        ("raid", "CHILD-PARENT", "conflict"),
        ("war", "COREF", "conflict"),
    }
    with pytest.raises(InputError, match="has 'raid', not 'riot'"):
        one(json.dumps(record).replace('word": "raid', 'word": "riot'), "valid.jsonl")


def test_brat_events_keep_their_triggers_and_drop_entities():
    ann = ANN.replace("Arg1:T1 Arg2:T2", "Arg2:E2 Arg1:E1")
    ann += "T3\tPlace 36 40\tcafé\nE1\tEVENT:T1\nE2\tEVENT:T2 Place:T3\nA1\tSure E1\n"
    (document,) = formats.read_uploads({"a.txt": TEXT.encode(), "a.ann": ann.encode()})
    assert len(document.mentions) == 2
    assert links(document) == {("storm", "PARENT-CHILD", "flooded")}
    with pytest.raises(InputError, match=r"line 1: T1 .* has 'e sto', not 'storm'"):
        formats.read_uploads({"a.txt": f"\r\n{TEXT}".encode(), "a.ann": ANN.encode()})


def test_a_tsvx_file_has_the_protocol_of_its_corpus():
    chunk = "Text\tIt rained .\nEvent\tT1\trained\tEVENT\t3\n"
    assert one(TSVX, "a.tsvx").protocol == "hieve"
    assert one(chunk, "a.tsvx").protocol == "hieve"
    assert one("Text\tNo events .\n", "a_chunk_1.ann.tsvx").protocol == "msubevent"


def test_a_corpus_folder_gives_each_document_once(tmp_path):
    files = {
        "processed/a.tsvx": TSVX,
        "a.xml": SAMPLES["storm.xml"],
        "b.txt": TEXT,
        "b.ann": ANN,
        "x/c.txt": "One.",
        "y/c.txt": "Two.",
        **dict.fromkeys(["README.md", "LICENSE.txt", "splits.json", ".git/x", "tools.conf"], "{}"),
        "license-revoked.txt": "News.",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content, "utf-8")
    assert [d.id for d in formats.read(tmp_path)] == ["b", "license-revoked", "a", "x/c", "y/c"]
    assert next(formats.read(tmp_path / "b.txt")).relations
    for stray, cause in ("b.tsvx", "same name"), ("run.py", "not a document format"):
        (tmp_path / stray).write_text(TSVX, "utf-8")
        with pytest.raises(InputError, match=cause):
            list(formats.read(tmp_path))
        (tmp_path / stray).unlink()


def test_a_table_of_texts():
    table = 'Export\n\nID;Text;Language\n7;" Two\r\nlines; one cell";nl\n;;\n;Next.;\n'
    documents = formats.read_bytes(table.encode("utf-16"), "news.csv")
    assert [(d.id, d.text, d.language) for d in documents] == [
        ("7", " Two\r\nlines; one cell", "nl"),
        ("news-2", "Next.", None),
    ]


@pytest.mark.parametrize(
    "saved",
    [
        PAIRS,
        "\ufeffsep=;\r\n" + PAIRS.replace(",", ";").replace("\n", "\r\n"),
        'A "title", dated\n\n' + PAIRS.replace("\n", "\n,,,\n\n"),
        PAIRS.replace("mention_a,mention_b,label", " Mention A ,MENTION-B,Label"),
        PAIRS.replace(",", "\t").replace("PART-WHOLE", " part whole "),
        PAIRS.replace("brand", "mention_a,mention_b,label,whole\nbrand"),
        PAIRS.replace("storm,café dicht", 'storm, "café dicht"'),
    ],
)
def test_pair_tables_as_spreadsheets_save_them(saved):
    assert pairs.read_bytes(saved.encode(), "pairs.csv") == [
        pairs.Pair("storm", "café dicht", label="PART-WHOLE", whole="a"),
        pairs.Pair("brand", "vuur", label="IDENTITY"),
    ]


def test_a_workbook_is_read_from_the_sheet_with_the_table():
    rows = [line.split(",") for line in PAIRS.splitlines()]
    found = pairs.read_bytes(workbook([["Notes"]], [["Title"], [], *rows]), "pairs.xlsx")
    assert found == pairs.read_bytes(PAIRS.encode(), "pairs.csv")
    with pytest.raises(InputError, match="2 sheets"):
        pairs.read_bytes(workbook(rows, rows), "pairs.xlsx")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a,b,partof,", 'label "partof" is unknown. Use IDENTITY, PART-WHOLE or NONE.'),
        ("a,b,NONE,a", "not PART-WHOLE"),
        ("a,,NONE,", "mention_b is empty"),
        ("a,b,c,NONE,x", "5 cells under 4"),
        ('"a,b,NONE,\nc,d,NONE,', "quotation mark"),
    ],
)
def test_a_bad_row_is_named(row, cause):
    with pytest.raises(InputError, match=f"^pairs.csv, row 4: .*{cause}"):
        pairs.read_bytes((PAIRS + row).encode(), "pairs.csv")


def test_any_table_is_read_without_knowing_its_columns():
    (row,) = tables.read_bytes(b"Title\nFirst Name;Size\na, b;1,5\n", "a.csv")
    assert row.cells == {"first_name": "a, b", "size": "1,5"}


def test_csv_predictions_take_mentions_from_the_gold_and_drop_nothing():
    table = (
        "Document;Source;Target;Label;Probability\n"
        "storm;2.0;1;SubSuper;0,9\nstorm;1;9;COREF;50%\nother;1;2;COREF;\n"
    )
    storm, other = predictions.read_bytes(table.encode(), "a.csv", [jsonl.from_record(RECORD)])
    assert links(storm) == {("storm", "PARENT-CHILD", "flooded"), ("", "COREF", "storm")}
    assert sorted(r.probability for r in storm.relations) == [0.5, 0.9]
    assert (other.text, len(other.relations)) == ("", 1)


def test_named_corpora(tmp_path, monkeypatch):
    monkeypatch.setenv("SUBEVENT_DATA", str(tmp_path))
    assert corpora.available()[0] == "demo"
    assert "hieve:test" not in corpora.available()
    assert {d.language for d in corpora.load("demo:nl")} == {"nl"}
    assert not any(d.marked for d in corpora.load("examples"))
    for source, cause in ("hieve", "data get hieve"), ("demo:xx", "no such part"), ("x", "no such"):
        with pytest.raises(InputError, match=cause):
            list(corpora.load(source))


def test_meantime_skips_blank_lines_and_refuses_an_empty_file():
    rows = ["t/1/dutch1\t0\t0\tHet\t-", "  ", "t/1/dutch1\t0\t1\tstormde\t(OTH1)"]
    [article] = meantime.parse("\n".join(rows))
    assert [(m.text, m.cluster) for m in article.mentions] == [("stormde", "OTH1")]
    with pytest.raises(InputError, match="empty"):
        meantime.parse(" \n")
