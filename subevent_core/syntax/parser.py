"""A biaffine dependency parser on the encoder's word vectors."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from subevent_core.document import Document
from subevent_core.nn.heads import Head
from subevent_core.nn.lstm import ReaderConfig, SentenceReader, Sentences, batches
from subevent_core.syntax.spanning import best_tree

#: The universal relations of Universal Dependencies, without their subtypes.
LABELS = (
    "root acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det "
    "discourse dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl "
    "orphan parataxis punct reparandum vocative xcomp"
).split()
_REACH = 12
_ARC, _LABEL = 192, 96


class Parser(Head):
    """Scores every head for every word, then labels the chosen arcs."""

    config_type = ReaderConfig
    config: ReaderConfig

    def __init__(self, config: ReaderConfig) -> None:
        super().__init__()
        self.config = config
        self.reader = SentenceReader(config)
        self.roles = nn.Sequential(
            nn.Linear(config.hidden, 2 * (_ARC + _LABEL)), nn.LeakyReLU(0.1), nn.Dropout(0.15)
        )
        self.query = nn.Linear(_ARC, _ARC)
        self.offset = nn.Linear(_ARC, 2 * _REACH + 1)
        self.label = nn.Linear(3 * _LABEL, len(LABELS))

    def forward(self, sentences: Sentences, heads: Tensor | None = None) -> tuple[Tensor, ...]:
        """Score arcs, and label those in `heads` or else those of the best trees.

        Returns:
            Arc scores of shape (sentences, words, words), label scores of shape
            (sentences, words, labels), and the heads. A root is its own head.
        """
        roles = self.roles(self.reader(sentences))
        dependent, head, labelled, labelling = roles.split([_ARC, _ARC, _LABEL, _LABEL], dim=-1)
        steps = torch.arange(roles.size(1), device=roles.device)
        offsets = (steps - steps[:, None]).clamp(-_REACH, _REACH) + _REACH
        arcs = (self.query(dependent) @ head.mT).float() * _ARC**-0.25
        arcs = arcs + self.offset(dependent).take_along_dim(offsets[None], dim=2)
        arcs = arcs.masked_fill(~sentences.mask[:, None], -1e4)
        if heads is None:
            heads = self._trees(arcs, sentences.mask)
        labelling = labelling.take_along_dim(heads[..., None], dim=1)
        labels = self.label(torch.cat([labelled, labelling, labelled * labelling], dim=-1))
        return arcs, labels, heads

    @torch.no_grad()
    def parse(self, document: Document, vectors: Tensor) -> Document:
        """The document with a labelled tree over each sentence."""
        words = list(document.words)
        for spans, sentences in batches(vectors, document.sentences()):
            _, scores, trees = self(sentences)
            labels = scores[..., 1:].argmax(-1) + 1
            for span, heads, chosen in zip(spans, trees.tolist(), labels.tolist(), strict=True):
                for index, head, label in zip(span, heads, chosen, strict=False):
                    if span[head] == index:
                        words[index] = replace(words[index], head=None, label="root")
                    else:
                        words[index] = replace(words[index], head=span[head], label=LABELS[label])
        return replace(document, words=tuple(words))

    @staticmethod
    def _trees(arcs: Tensor, mask: Tensor) -> Tensor:
        heads = np.zeros(mask.shape, dtype=np.int64)
        scores = arcs.log_softmax(-1).cpu().numpy()
        for row, length in enumerate(mask.sum(1).tolist()):
            heads[row, :length] = best_tree(scores[row, :length, :length])
        return torch.from_numpy(heads).to(arcs.device)
