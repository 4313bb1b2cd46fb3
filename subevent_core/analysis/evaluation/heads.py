"""Match detected mentions to gold ones whose spans differ, by their head words."""

from dataclasses import replace

from subevent_core.document import Document
from subevent_core.subevents.pairs import Layout


def matched(gold: Document, found: Document) -> Document:
    """`found`, in which a mention takes the span of a gold one that has the same head word.

    "Second Punic War" then counts as "War". Each gold mention is matched at most once, and equal
    spans come first.
    """
    right, own = ({(m.start, m.end) for m in d.mentions} for d in (gold, found))
    heads = Layout(replace(found, mentions=gold.mentions)).events.tolist()
    free = {h: m for h, m in zip(heads, gold.mentions, strict=True) if (m.start, m.end) not in own}
    mentions = []
    for head, mention in zip(Layout(found).events.tolist(), found.mentions, strict=True):
        if (mention.start, mention.end) not in right and head in free:
            mention = replace(free.pop(head), id=mention.id)
        mentions.append(mention)
    return replace(found, mentions=tuple(mentions))
