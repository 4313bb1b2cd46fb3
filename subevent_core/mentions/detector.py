"""A tagger that finds event triggers of one or more words."""

import torch
from torch import Tensor, nn

from subevent_core.document import Document, Mention
from subevent_core.mentions.spans import covered_words
from subevent_core.nn.heads import Head
from subevent_core.nn.lstm import ReaderConfig, SentenceReader, Sentences, batches

OUTSIDE, BEGIN, INSIDE = range(3)


def is_wordlike(text: str) -> bool:
    """Whether a word holds a letter or digit, unlike punctuation and emoji."""
    return any(map(str.isalnum, text))


def tags(document: Document) -> list[int]:
    """The tag of each word, given the document's mentions."""
    found = [OUTSIDE] * len(document.words)
    for span in covered_words(document):
        inside = [index for index in span if is_wordlike(document.words[index].text)]
        for index in inside:
            found[index] = BEGIN if index == inside[0] else INSIDE
    return found


class DetectorConfig(ReaderConfig, frozen=True, kw_only=True):
    """A word is in a mention when the probability of that reaches `threshold`."""

    threshold: float = 0.5


class TriggerDetector(Head):
    """Tags each word as outside, beginning or continuing an event mention."""

    config_type = DetectorConfig
    config: DetectorConfig

    def __init__(self, config: DetectorConfig) -> None:
        super().__init__()
        self.config = config
        self.reader = SentenceReader(config)
        self.tag = nn.Sequential(nn.Linear(config.hidden, 128), nn.GELU(), nn.Linear(128, 3))

    def forward(self, sentences: Sentences) -> Tensor:
        """Tag scores. Shape (sentences, words, 3)."""
        scores: Tensor = self.tag(self.reader(sentences))
        return scores.float()

    @torch.no_grad()
    def detect(self, document: Document, vectors: Tensor) -> Document:
        """The document with the mentions found, named e1, e2, ... in text order."""
        found: list[tuple[int, int]] = []
        for spans, sentences in batches(vectors, document.sentences()):
            for span, rows in zip(spans, self(sentences).softmax(-1).tolist(), strict=True):
                open_mention = False
                for index, (outside, begin, inside) in zip(span, rows, strict=False):
                    word = document.words[index]
                    if not is_wordlike(word.text):  # A name goes on, as in "Hundred Years' War".
                        continue
                    event = 1 - outside >= self.config.threshold
                    if event:
                        continues = open_mention and inside > begin
                        found.append((found.pop()[0] if continues else word.start, word.end))
                    open_mention = event
        return document.annotated(
            Mention(f"e{number}", start, end, document.text[start:end])
            for number, (start, end) in enumerate(sorted(set(found)), 1)
        )
