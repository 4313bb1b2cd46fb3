"""CoNLL-U treebank files."""

import conllu

from subevent_core.document import Document, Word


def parse(content: str, id: str) -> Document:
    """One document whose text is rebuilt from the tokens, one sentence a line."""
    parts: list[str] = []
    words: list[Word] = []
    position = 0
    for number, sentence in enumerate(conllu.parse(content)):
        first, shared, until = len(words), (0, 0), 0
        for token in sentence:
            index = token["id"]
            if isinstance(index, tuple) and index[1] == ".":
                continue
            if isinstance(index, tuple) or index > until:
                shared = position, position + len(token["form"])
                space = "" if (token["misc"] or {}).get("SpaceAfter") == "No" else " "
                parts.append(token["form"] + space)
                position += len(parts[-1])
            if isinstance(index, tuple):
                until = index[2]
                continue
            head = first + token["head"] - 1 if token["head"] else None
            label = "" if token["head"] is None else token["deprel"]
            words.append(Word(token["form"], *shared, number, head, label))
        parts.append("\n")
        position += 1
    return Document(id, "".join(parts), words=tuple(words))
