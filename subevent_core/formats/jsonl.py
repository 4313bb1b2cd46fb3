"""Our own format: one JSON object a line, for input, gold and predictions alike."""

import json
from typing import Any

from subevent_core.document import Document, Mention, Relation

FORMAT = 1


def parse(content: str, id: str) -> list[Document]:
    documents = []
    for number, line in enumerate(content.split("\n"), 1):
        if line.strip():
            record = json.loads(line)
            optional = {key: record.get(key) for key in ("language", "topic", "labelled_by")}
            document = Document(record.get("id", f"{id}-{number}"), record["text"], **optional)
            if "mentions" in record:
                document = document.annotated(
                    [Mention(**mention) for mention in record["mentions"]],
                    [Relation(**relation) for relation in record.get("relations", [])],
                )
            documents.append(document)
    return documents


def to_record(document: Document) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "id": document.id,
        "language": document.language,
        "text": document.text,
        "mentions": [
            {"id": m.id, "start": m.start, "end": m.end, "text": m.text} for m in document.mentions
        ],
        "relations": [
            {"source": r.source, "target": r.target, "label": r.label, "probability": r.probability}
            for r in document.relations
        ],
    }
