"""CoNLL-U. Lines are kept as they came, so that a file can be written back with new heads alone."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby

from subevent_core import limits
from subevent_core.document import Document, Word
from subevent_core.errors import InputError
from subevent_core.formats.annotation import trees
from subevent_core.formats.io import encoding
from subevent_core.normalise import whole

#: A file without `# newdoc` that is too long for one document is read in parts of this many words.
PART_WORDS = 10_000
_ID, _FORM, _HEAD, _DEPREL, _MISC = 0, 1, 6, 7, 9
_TOKEN_ID = re.compile(r"([0-9]{1,6})(?:([-.])([0-9]{1,6}))?")
_WORD = re.compile(r"\d+\t")
_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b(?:\s+id\s*=\s*(.*\S))?")
_AS_COPIED = re.compile(r"[\r\n<]|&#?\w+;|\]\(")
_TEXT = re.compile(r"#\s*text\s*=\s*(.*\S)")


@dataclass(frozen=True)
class Sentence:
    """The lines of a sentence, comments included, and the number of the first in its file."""

    number: int
    lines: list[str]

    def comment(self, shape: re.Pattern[str]) -> re.Match[str] | None:
        """The first comment of this shape."""
        return next(filter(None, map(shape.match, self.lines)), None)


@dataclass
class _Token:
    """A stretch of the text: one word, or the several of a contraction."""

    form: str
    spaced: bool
    words: list[list[str]] = field(default_factory=list)


def sentences(content: str) -> Iterator[Sentence]:
    """The sentences of a file. Comments that stand alone go with the next sentence."""
    first, lines = 0, list[str]()
    for number, line in enumerate([*encoding.LINE_END.split(content), ""], 1):
        if line.strip():
            first = first if lines else number
            lines.append(line)
        elif lines and not lines[-1].startswith("#"):
            yield Sentence(first, lines)
            lines = []


def split(content: str, id: str) -> Iterator[tuple[str, list[Sentence]]]:
    """The id and sentences of each `# newdoc`. Without any, of the whole file or of its parts."""
    groups: list[tuple[str | None, list[Sentence]]] = []
    for sentence in sentences(content):
        if (new := sentence.comment(_NEW_DOCUMENT)) or not groups:
            groups.append((new[1] if new else None, []))
        groups[-1][1].append(sentence)
    if groups and not groups[0][1][0].comment(_NEW_DOCUMENT):
        groups[:1] = [(None, part) for part in _parts(groups[0][1])]
    for number, (own, group) in enumerate(groups, 1):
        yield own or (id if len(groups) == 1 else f"{id}-{number}"), group


def _parts(given: list[Sentence]) -> list[list[Sentence]]:
    forms = [[line.split("\t")[_FORM] for line in s.lines if _WORD.match(line)] for s in given]
    characters = sum(len(form) + 1 for sentence in forms for form in sentence)
    if sum(map(len, forms)) <= limits.MAX_WORDS and characters <= limits.MAX_CHARACTERS:
        return [given]
    parts = (words // PART_WORDS for words in accumulate(map(len, forms), initial=0))
    runs = groupby(zip(parts, given, strict=False), key=lambda pair: pair[0])
    return [[sentence for _, sentence in run] for _, run in runs]


def document(
    id: str, given: Iterable[Sentence], *, heads: bool = True, treebank: bool = False
) -> Document:
    """One document with a sentence on each line.

    Args:
        heads: Read and check the trees. A sentence without heads is left unparsed.
        treebank: It is training data: of any length, and spelt from its tokens, not `# text`.
    """
    if not treebank:
        given = list(given)
        count = sum(bool(_WORD.match(line)) for s in given for line in s.lines)
        limits.check("the document", count, limits.MAX_WORDS, "words")
    lines: list[str] = []
    words: list[Word] = []
    position = 0
    for number, sentence in enumerate(given):
        tokens = _tokens(sentence)
        with encoding.located(f"line {sentence.number}"):
            comment = None if treebank else sentence.comment(_TEXT)
            text = comment[1] if comment else "".join(t.form + " " * t.spaced for t in tokens)
            rows = [row for token in tokens for row in token.words]
            trees.check_length(len(rows))
            arcs = iter(_arcs(rows, len(words)) if heads else [(None, "")] * len(rows))
            for token, start in zip(tokens, _starts(tokens, text), strict=True):
                span = position + start, position + start + len(token.form)
                words += [Word(row[_FORM], *span, number, *next(arcs)) for row in token.words]
        lines.append(text + "\n")
        position += len(lines[-1])
    return Document(id, "".join(lines), words=tuple(words))


def with_heads(given: Sequence[Sentence], parsed: Document) -> str:
    """The sentences as they came, but for HEAD and DEPREL, which are those of `parsed`."""
    output = []
    for sentence, span in zip(given, parsed.sentences(), strict=True):
        for line in sentence.lines:
            row = line.split("\t")
            if row[_ID].isdecimal():
                row[_HEAD : _DEPREL + 1] = _arc(parsed.words[span[int(row[_ID]) - 1]], span)
            output.append("\t".join(row))
        output.append("")
    return "\n".join(output) + "\n"


def write(document: Document) -> str:
    """A document's words and trees. Each run of white space becomes one space."""
    id, output = _flat(document.id), []
    for number, span in enumerate(document.sentences(), 1):
        words = document.words[span.start : span.stop]
        tokens = [list(parts) for _, parts in groupby(words, key=lambda word: word.start)]
        rows, text, index = [], "", 1
        for parts in tokens:
            form = _form(document.text[parts[0].start : parts[0].end])
            after = span.start + index - 1 + len(parts)
            joined = after < len(document.words) and document.words[after].start == parts[0].end
            text += form + ("" if joined else " ")
            misc = "SpaceAfter=No" if joined else "_"
            if len(parts) > 1:
                rows.append([f"{index}-{index + len(parts) - 1}", form, *"_" * 7, misc])
                misc = "_"
            for word in parts:
                rows.append([str(index), _form(word.text), *"____", *_arc(word, span), "_", misc])
                index += 1
        output += [f"# newdoc id = {id}"] * (number == 1)
        output += [f"# sent_id = {id}-{number}", f"# text = {text.rstrip()}"]
        output += [*map("\t".join, rows), ""]
    return "".join(line + "\n" for line in output)


def _form(word: str) -> str:
    """A word as it stands, or whole again if a line end or markup runs through it."""
    return _flat(whole(word) if _AS_COPIED.search(word) else word)


def _flat(text: str) -> str:
    return " ".join(text.split()) or "_"


def _arc(word: Word, span: range) -> list[str]:
    head = 0 if word.head is None else word.head - span.start + 1
    return [str(head), word.label] if word.label else ["_", "_"]


def _tokens(sentence: Sentence) -> list[_Token]:
    tokens: list[_Token] = []
    count = until = 0
    for number, line in enumerate(sentence.lines, sentence.number):
        if line.startswith("#"):
            continue
        row = line.rstrip().split("\t")
        if len(row) != 10 or not (id := _TOKEN_ID.fullmatch(row[_ID])) or not row[_FORM].strip():
            raise InputError(
                f"line {number}: this is not a CoNLL-U word. Give ten columns with tabs between "
                "them, the first two its number and its form."
            )
        if id[2] == ".":
            continue
        if int(id[1]) != count + 1 or (id[2] and (count < until or int(id[3]) <= count)):
            raise InputError(
                f"line {number}: {row[_ID]} stands where word {count + 1} belongs. Number the "
                "words from 1 and leave a blank line between sentences."
            )
        if count >= until:
            tokens.append(_Token(row[_FORM], "SpaceAfter=No" not in row[_MISC].split("|")))
        if id[2]:
            until = int(id[3])
        else:
            tokens[-1].words.append(row)
            count += 1
    if count < max(until, 1):
        raise InputError(f"line {sentence.number}: the sentence lacks words. Complete it.")
    return tokens


def _starts(tokens: list[_Token], text: str) -> Iterator[int]:
    position = 0
    for token in tokens:
        start = text.find(token.form, position)
        if start < 0 or text[position:start].strip():
            raise InputError(
                f"`# text` has {text[position : position + 20].strip()!r} where the next token is "
                f"{token.form[:40]!r}. Correct it or remove the comment."
            )
        position = start + len(token.form)
        yield start
    if rest := text[position:].strip():
        raise InputError(f"`# text` ends in {rest[:20]!r}, which has no tokens. Add them.")


def _arcs(rows: list[list[str]], first: int) -> list[tuple[int | None, str]]:
    """Each word's head in the document, whose word `first` starts this sentence, and its label."""
    if all(row[_HEAD] == "_" for row in rows):
        return [(None, "")] * len(rows)
    for row in rows:
        if not (row[_HEAD].isdecimal() and len(row[_HEAD]) < 7):
            raise InputError(
                f"word {row[_ID]} has the head {row[_HEAD][:20]!r}. Give every word a number, "
                "or get new heads with `subevent parse`."
            )
    heads = [int(row[_HEAD]) - 1 if int(row[_HEAD]) else None for row in rows]
    trees.check_tree(heads)
    return [
        (None if head is None else first + head, row[_DEPREL].strip("_ ") or "dep")
        for head, row in zip(heads, rows, strict=True)
    ]
