"""The learned cost keeps the words whose hiding costs a link its probability."""

import numpy as np
import pytest
import torch

from subevent_core import InputError
from subevent_core.subevents import pruning, transport
from subevent_core.subevents.pairs import all_pairs
from subevent_core.subevents.scoring import PairScorer
from subevent_core.subevents.settings import Pruning
from subevent_core.training.relations import support, trials
from subevent_core.training.relations.examples import Encoded
from tests import synthetic

SETTINGS = Pruning(equations="learned")


def untaught():
    head = synthetic.scorer(0, synthetic.document(0), pruning=SETTINGS, support=True).head
    head.relevance.bias.fill_(-12)
    head.support.requires_grad_(True)
    return head


def made_up(seed):
    """A text in which every link rests on the words "w0" to "w2", and those words."""
    document, rng = synthetic.document(seed), np.random.default_rng(seed)
    needed = np.array([word.text in ("w0", "w1", "w2") for word in document.words])
    vectors = torch.from_numpy(
        rng.normal(size=(len(needed), synthetic.WIDTH)) + 3 * needed[:, None]
    )
    hidden, pairs = np.arange(8)[:, None] == rng.integers(8, size=len(needed)), all_pairs(6)
    lost = np.repeat(0.1 * (hidden & needed).sum(1, keepdims=True), len(pairs), axis=1)
    tried = trials.Trials(pairs, hidden, lost)
    return Encoded(document, pairs, vectors.float(), trials=tried), torch.from_numpy(needed)


def test_transport_learns_to_keep_the_words_that_links_rest_on():
    head = untaught()
    support.teach(head, [made_up(seed)[0] for seed in range(150)], seed=0)
    found = []
    for source, needed in map(made_up, range(200, 220)):
        scorer = PairScorer(head.eval(), source.document, source.vectors, "main")
        [(block, compared)] = scorer.blocks(source.pairs, SETTINGS)
        kept, _ = pruning.choose(block, transport.solve(block, compared, SETTINGS), SETTINGS)
        rows = transport.candidates(block, SETTINGS)
        wanted = needed[block.span.start : block.span.stop].expand_as(rows)
        found.append(torch.stack([kept[rows], wanted[rows]]))
    kept, wanted = torch.cat(found, dim=1)
    assert kept[wanted].float().mean() > 0.8
    assert kept[~wanted].float().mean() < 0.2


def test_too_few_trials_are_refused():
    with pytest.raises(InputError, match="hidden_words: fewer than two"):
        support.teach(untaught(), [made_up(0)[0]], seed=0)


def test_a_trial_is_what_the_model_loses_and_spares_the_links_own_words(lens):
    text = "During the storm on Monday, waves flooded the harbour and sank two boats."
    linked, unlinked = lens.prepare(text), lens.prepare("The sky is blue.")
    [(document, found)] = trials.measured(lens, [linked, unlinked], words=1000).items()
    assert found.hidden.sum(0).tolist() == [int(word.text.isalnum()) for word in document.words]
    scores = lens.scores(document)
    row = scores.pairs.tolist().index(found.pairs[0].tolist())
    own = {document.mentions[n].start for n in found.pairs[0]}
    for group, lost in zip(found.hidden, found.lost[:, 0], strict=True):
        words = np.flatnonzero(group).tolist()
        if own & {document.words[word].start for word in words}:
            assert np.isnan(lost)
        else:
            change = scores.probabilities[row] - lens.hiding(document, [words], found.pairs)[0, 0]
            assert lost == pytest.approx(change[scores.labels[row]], abs=0.03)
