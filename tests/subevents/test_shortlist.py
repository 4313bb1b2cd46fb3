from collections import Counter

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from subevent_core.subevents import shortlist as module
from subevent_core.subevents.pairs import all_pairs
from subevent_core.subevents.shortlist import BREADTH, REACH, Shortlist, ShortlistConfig
from tests import synthetic


@given(synthetic.seeds, st.sampled_from([0, 1, 2, BREADTH + 1, BREADTH + 2, 300]))
def test_every_mention_meets_its_neighbours_and_as_many_others_at_any_length(seed, count):
    torch.manual_seed(seed)
    shortlist = Shortlist(ShortlistConfig(encoders={}, width=8, hidden=8)).eval()
    document = synthetic.document(seed, mentions=count)
    pairs = shortlist.pairs(document, lambda: torch.randn(len(document.words), 8))
    listed = [*map(tuple, pairs.tolist())]
    assert listed == sorted(set(listed))
    assert all(a < b for a, b in listed)
    assert {(a, b) for a, b in all_pairs(count).tolist() if b - a <= 5} <= set(listed)
    partners = Counter(pairs.ravel().tolist())
    assert all(partners[mention] >= min(BREADTH, count - 1) for mention in range(count))
    assert sum(b - a <= REACH for a, b in listed) <= BREADTH * count


def test_far_pairs_are_kept_only_as_far_as_their_cost_grows_with_the_text(monkeypatch):
    monkeypatch.setattr(module, "_FAR_BUDGET", 20)
    shortlist = Shortlist(ShortlistConfig(encoders={}, width=8, hidden=8)).eval()
    shortlist.charge.data.fill_(-1)  # The farther, the better.
    document = synthetic.document(0, mentions=400)
    apart = np.diff(shortlist.pairs(document, lambda: torch.zeros(len(document.words), 8)))
    assert apart.max() == 399
    assert 19 * 400 < apart[apart > REACH].sum() <= 20 * 400
