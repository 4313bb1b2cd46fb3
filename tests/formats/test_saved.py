"""Files as people and other programs save them give the clean file's result, or name the cause."""

import io
import json
import re
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from subevent_core import Document, InputError, Mention, formats, limits
from subevent_core.formats import brat, conllu, jsonl, pairs, predictions, writers
from subevent_core.syntax.words import split

COPIED = Path(__file__).parents[1] / "data" / "copied"
CASES = [
    c
    for c in map(json.loads, (COPIED / "cases.jsonl").read_bytes().splitlines())
    if c["kind"] == "file"
]
REFUSED = {"duplicate-ids": "the id 'a' is used twice", "json-nan": "line 1: probability is NaN"}
TEXT = "The war began. Troops raided the port, and then raided the fort."
WAR = Document("007", TEXT).annotated(
    [Mention("e1", 4, 7, "war"), Mention("e2", 22, 28, "raided"), Mention("e3", 48, 54, "raided")]
)
SPANS = "T1\tX 4 7\twar\nT2\tX 22 28\traided\n"


def links(document):
    return {(r.source, r.label, r.target) for r in document.relations if r.label != "NOREL"}


def result(path, case):
    if case["id"] == "excel-csv":
        return pairs.read(path)
    if "gold" in case:
        found = predictions.read(path, formats.read(COPIED / case["gold"]))
        return [(d.id, d.mentions, links(d)) for d in found]
    return [(d.text, d.language, d.mentions, d.relations) for d in formats.read(path)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(case):
    path = COPIED / case["files"][0]
    if cause := REFUSED.get(case["id"]):
        with pytest.raises(InputError, match=cause):
            result(path, case)
    else:
        assert result(path, case) == result(COPIED / case["clean"], case)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("De “staking” in België kostte €5 miljoen.", "cp1252"),
        ("Stormen ødelagde både på havnen.", "cp1252"),
        ("Fırtına sırasında ağaçlar devrildi ve ışıklar söndü.", "cp1254"),
        ("طوفان کے دوران بہت نقصان ہوا", "cp1256"),
        ("A storm. " * 30_000 + "Café", "utf-8"),
    ],
    ids=["nl", "da", "tr", "ur", "late"],
)
def test_text_as_notepad_saves_it(text, encoding):
    assert formats.read_bytes(text.encode(encoding), "a.txt")[0].text == text


def test_suffixes_may_be_in_any_case(tmp_path):
    files = {"a.Txt": TEXT.encode(), "a.ANN": SPANS.encode()}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    (uploaded,) = formats.read_uploads(files)
    assert len(uploaded.mentions) == 2
    for source in (tmp_path, *tmp_path.iterdir()):
        assert list(formats.read(source)) == [uploaded]


def test_a_workbook_gives_back_its_line_ends():
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["id", "text"])
    book.active.append([1.0, "One_x000D_\nTwo"])
    book.save(data)
    (document,) = formats.read_bytes(data.getvalue(), "A.XLSX")
    assert (document.id, document.text) == ("1", "One\r\nTwo")


def test_quoted_cells_in_a_tsv_file_stay_quoted():
    table = 'id\ttext\tlanguage\n1\t"One\nand ""two"""\ten\n'
    assert formats.read_bytes(table.encode(), "a.tsv")[0].text == 'One\nand "two"'


def from_brat(lines, text=TEXT):
    return formats.read_uploads({"a.txt": text.encode(), "a.ann": lines.encode()})[0]


@pytest.mark.parametrize(
    "lines",
    [
        "R1\tSubevent Parent:T1 Child:T2",
        "R1\tSubSuper Super:T1 Sub:T2\t",
        "R1\tSubevent-of Target:T1 Source:T2",
        "E1\tX:T1 Subevent2:E2\nE2\tX:T2",
        "E1\tX:T1\nE2\tX:T2 Parent:E1 ",
        "E1\tX:T1\nE2\tX:T2 Subevent-of:E1",
    ],
)
def test_brat_links_point_from_parent_to_child(lines):
    document = from_brat(SPANS + lines)
    assert (links(document), document.notes) == ({("T1", "PARENT-CHILD", "T2")}, ())


@pytest.mark.parametrize("line", ["Subevent Arg1:T1 Arg2:T2", "SuperSub A:T1 B:T2"])
def test_a_brat_link_without_a_direction_is_refused(line):
    with pytest.raises(InputError, match=r"line 3: .* which event is the parent"):
        from_brat(f"{SPANS}R1\t{line}")


def test_other_brat_links_are_counted():
    document = from_brat(
        f"{SPANS}T3\tP 33 37\tport\nE1\tX:T1\nE2\tX:T2 Place:T3\n"
        "R1\tCause Arg1:E1 Arg2:E2\nR2\tCause Arg1:E2 Arg2:E1\n*\tAlias T3 T1\n"
    )
    assert not document.relations
    assert document.notes[0].endswith("passed over: 2 Cause, 1 Place, 1 Alias.")


@pytest.mark.parametrize(
    ("text", "start", "counted"),
    [
        ("\ufeffA war", 3, "byte-order mark"),
        ("A\r\n\r\nwar", 3, "CRLF as one"),
        ("A\n\nwar", 5, "line end as two"),
        ("🌊 a war", 5, "UTF-16"),
        ("Één war", 6, "UTF-8"),
    ],
)
def test_offsets_that_count_otherwise_are_converted(text, start, counted):
    document = from_brat(f"T1\tX {start} {start + 3}\twar\n", text)
    assert document.text[document.mentions[0].start :] == "war"
    assert counted in document.notes[0]


def test_offsets_that_cut_words_are_noted():
    document = jsonl.from_record({"text": TEXT, "mentions": [{"start": 22, "end": 27}]})
    assert "1 of 1 mentions cut words, as in 'raide'" in document.notes[0]


def test_brat_keeps_language_and_notes():
    document = replace(WAR, language="en", notes=('100% "sure"\nof é',))
    assert formats.read_uploads(brat.write(document)) == [document]


@pytest.mark.parametrize(
    "row",
    [
        "7.0,E1,e3",
        "7,war,raided (e3)",
        "007,War (e9),then raided",
        '007,[war (e1)],"""raided the fort"""',
    ],
)
def test_predictions_name_mentions_by_id_or_by_words(row):
    answer = (
        f'Here it is, "all" of it:\n```csv\ndocument,source,target,label\n{row},SuperSub\n```\nBye'
    )
    (found,) = predictions.read_bytes(answer.encode(), "answer.txt", [WAR])
    assert (found.id, links(found)) == ("007", {("e1", "PARENT-CHILD", "e3")})


def test_words_that_fit_two_mentions_are_not_guessed():
    table = "| Source | Target | Label |\n|---|:-:|---|\n| war | raided | PARENT-CHILD |\n"
    (found,) = predictions.read_bytes(table.encode(), "answer.md", [WAR])
    assert found.mention("raided") == Mention("raided", 0, 0, "raided (e2 or e3?)")


def test_a_link_in_both_directions_is_refused():
    table = b"source,target,label\ne1,e2,PARENT-CHILD\ne2,e1,PARENT-CHILD\n"
    with pytest.raises(InputError, match=r"row 3: .* both PARENT-CHILD and CHILD-PARENT"):
        predictions.read_bytes(table, "a.csv", [WAR])


def test_an_answer_in_the_form_that_the_prompt_shows_reads_back():
    prompt = "".join(writers.write([WAR], "prompt"))
    assert "The [war (e1)] began. Troops [raided (e2)] the port" in prompt
    example = re.search(r"document,source.*\n.*\n", prompt)[0]
    answer = example.replace("example", "007").replace("storm", "war").replace("flooded", "raided")
    (found,) = predictions.read_bytes(answer.encode(), "a.csv", [WAR])
    assert links(found) == {("e1", "PARENT-CHILD", "e2")}


@given(st.sampled_from(["PARENT-CHILD", "CHILD-PARENT"]), st.booleans())
def test_a_maven_submission_reads_back(label, same):
    relations = [{"source": "e1", "target": "e2", "label": label}]
    relations += [{"source": "e2", "target": "e3", "label": "COREF"}] * same
    document = jsonl.from_record(jsonl.to_record(WAR) | {"relations": relations})
    data = "".join(writers.write([document], "maven")).encode()
    assert predictions.read_bytes(data, "test_prediction.jsonl", [WAR]) == [document]
    fenced = b"```json\n[\n" + data + b"]\n```\n"
    assert predictions.read_bytes(fenced, "a.json", [WAR]) == [document]
    with pytest.raises(InputError, match="submission format"):
        formats.read_bytes(data, "a.jsonl")


@pytest.mark.parametrize("format", ["csv", "graphml", "maven", "prompt"])
def test_a_format_that_goes_by_ids_refuses_a_repeated_one(format):
    with pytest.raises(InputError, match="'007' is used twice"):
        list(writers.write([WAR, WAR], format))


def test_the_command_marks_a_csv_file_and_refuses_a_repeated_id(run, tmp_path):
    gold = COPIED / "gold-dup.jsonl"
    printed = run("predict", gold, "--format", "csv")
    assert (printed.exit_code, printed.stdout_bytes[:8]) == (2, b"document")
    assert "line 2: the id 'a' is used twice" in printed.stderr
    run("predict", gold, "--output", "a.csv")
    assert (tmp_path / "a.csv").read_bytes() == b"\xef\xbb\xbf" + printed.stdout_bytes
    assert run("predict", gold, "--format", "json").exit_code == 0


def test_a_long_treebank_without_documents_is_read_in_parts(monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORDS", 10)
    monkeypatch.setattr(conllu, "PART_WORDS", 4)
    data = b"1\ta\t_\t_\t_\t_\t0\troot\t_\t_\n\n" * 11
    parts = formats.read_bytes(data, "a.conllu")
    assert [(d.id, len(d.words)) for d in parts] == [("a-1", 4), ("a-2", 4), ("a-3", 3)]
    with pytest.raises(InputError, match="11 words"):
        formats.read_bytes(b"# newdoc\n" + data, "a.conllu")


def test_conllu_holds_a_broken_word_whole():
    text = "<p>Waves flood-\ned the caf&eacute;.</p>"
    written = conllu.write(Document("a", text, words=split(text, "en")))
    assert formats.read_bytes(written.encode(), "a.conllu")[0].text == "Waves flooded the café.\n"


def test_the_terminal_shows_a_broken_word_whole():
    document = Document("a", "It flood-\ned.").with_mention(3, 12)
    assert "flooded (e1)" in "".join(writers.write([document], "table"))


def test_an_ecb_plus_article_opens_as_a_file():
    xml = (
        '<Document doc_name="3_1ecbplus.xml"><token t_id="1" sentence="0">It</token>'
        '<token t_id="2" sentence="0">fell</token><Markables><ACTION_OCCURRENCE m_id="4">'
        '<token_anchor t_id="2"/></ACTION_OCCURRENCE></Markables><Relations>'
        '<CROSS_DOC_COREF note="ACT1"><source m_id="4"/></CROSS_DOC_COREF></Relations></Document>'
    )
    (document,) = formats.read_bytes(xml.encode(), "a.xml")
    assert document.mentions == (Mention("e4", 3, 7, "fell", "ACT1"),)
    assert document.topic == "3ecbplus"


def test_what_a_reader_passed_over_is_told_with_the_scores(run):
    gold = COPIED / "brat-entity-coref.ann"
    assert "2 Place, 1 Coreference" in run("evaluate", gold, "--predictions", gold).stdout
