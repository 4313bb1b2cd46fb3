"""Widen event triggers to the phrases and clauses that the coreference models read."""

from collections import defaultdict
from dataclasses import replace

from subevent_core.document import Document
from subevent_core.mentions.spans import covered_words

#: Words are taken at most this far to either side of the trigger.
REACH = 9
_OTHER_CLAUSES = {"advcl", "acl", "ccomp", "parataxis", "csubj", "appos"}
_COMPLEMENTS = {"xcomp", "compound"}
_EDGES = {"punct", "case", "mark", "cc"}
_VERBAL = {"nsubj", "obj", "aux", "mark"}


def widened(document: Document) -> Document:
    """The parsed document with each mention grown over its trigger's unbroken dependents.

    Other clauses and the phrases of other events stay outside, so mentions do not nest. A trigger
    that only completes another, as in "raakte gewond", becomes part of that one's mention.
    """
    words, covered = document.words, covered_words(document)
    named = {index for trigger in covered for index in trigger}
    triggers = {
        mention: own
        for mention, own in zip(document.mentions, covered, strict=True)
        if not all(words[n].label in _COMPLEMENTS and words[n].head in named for n in own)
    }
    children = defaultdict(list)
    for index, word in enumerate(words):
        children[word.head].append(index)
    taken = {index for trigger in triggers.values() for index in trigger}

    def is_clause(index: int) -> bool:
        label = words[index].label.partition(":")[0]
        below = {words[child].label.partition(":")[0] for child in children[index]}
        return label in _OTHER_CLAUSES or (label == "conj" and bool(below & _VERBAL))

    mentions = []
    for mention, trigger in triggers.items():
        own, waiting = set(trigger), list(trigger)
        while waiting:
            found = [c for c in children[waiting.pop()] if c not in taken and not is_clause(c)]
            own.update(found)
            waiting += found
        first, last = trigger[0], trigger[-1]
        while first - 1 in own and trigger[0] - first < REACH:
            first -= 1
        while last + 1 in own and last - trigger[-1] < REACH:
            last += 1
        while first < trigger[0] and words[first].label in _EDGES:
            first += 1
        while last > trigger[-1] and words[last].label in _EDGES | {"det"}:
            last -= 1
        start, end = min(words[first].start, mention.start), max(words[last].end, mention.end)
        mentions.append(replace(mention, start=start, end=end, text=document.text[start:end]))
    kept = {mention.id for mention in mentions}
    relations = (r for r in document.relations if {r.source, r.target} <= kept)
    return document.annotated(mentions, relations)
