"""OT-GCN as a careful researcher would write it: NetworkX, POT and a dense GCN, pair by pair.

The benchmark times it, and the tests hold the batched code to it.
"""

import networkx as nx
import numpy as np
import ot
import torch
from scipy.special import expit

from subevent_core.mentions.detector import is_wordlike
from subevent_core.subevents import pruning, transport
from subevent_core.subevents.pairs import PLACES, place
from subevent_core.subevents.scoring import PairScorer
from subevent_core.subevents.transport import MAX_STEPS, NIL_COST


class Reference:
    """Scores single pairs with a scorer's weights, under the default or learned equations."""

    def __init__(self, scorer: PairScorer) -> None:
        self.scorer, self.head = scorer, scorer.head
        self.settings = scorer.head.config.pruning
        heads = scorer.layout.tree.heads.tolist()
        self.tree: nx.Graph[int] = nx.empty_graph(len(heads))
        self.tree.add_edges_from((word, head) for word, head in enumerate(heads) if head >= 0)
        self.compared = self.head.cost_vectors(scorer.vectors, self.settings).double().cpu().numpy()
        self.relevance = None
        if self.head.relevance is not None:
            self.relevance = self.head.odds(scorer.vectors).double().cpu().numpy()

    def places(self, words: list[int], first: int, second: int) -> list[int]:
        """Where each word lies, seen from the two event words."""
        steps = [
            nx.single_source_shortest_path_length(self.tree, e, PLACES) for e in (first, second)
        ]
        found: list[int] = place(
            torch.tensor([[s.get(w, PLACES) for w in words] for s in steps])
        ).tolist()
        return found

    def graph(self, first: int, second: int) -> dict[int, tuple[int, float]]:
        """The role and weight of each word in the pruned graph of two event words."""
        words, settings = self.scorer.document.words, self.settings
        path = nx.shortest_path(self.tree, first, second)
        found = dict.fromkeys(path, (pruning.PATH, 1.0))
        found |= {second: (pruning.SECOND_EVENT, 1.0), first: (pruning.FIRST_EVENT, 1.0)}
        sentences = self.scorer.layout.tree.sentences
        near = abs(sentences - sentences[[first, second], None]).min(0) <= settings.context
        nearby = np.flatnonzero(near).tolist()
        rows = [w for w in nearby if w not in found and is_wordlike(words[w].text)]
        if not rows:
            return found
        steps = nx.multi_source_dijkstra_path_length(self.tree, {first, second}, MAX_STEPS)
        cost = ot.dist(self.compared[rows], self.compared[path], metric="euclidean")
        if self.relevance is None:
            cost += settings.step_cost * np.array([[steps.get(word, MAX_STEPS)] for word in rows])
            share = 1 - settings.nil_mass
        else:
            odds = self.relevance[rows, self.places(rows, first, second)]
            bounded = odds.clip(*transport.RELEVANCE_BOUNDS)[:, None]
            cost = (cost + 1) / 2 - transport.RELEVANCE_COST * bounded
            expected = np.clip(expit(odds + transport.GENEROSITY).sum(), *transport.KEPT_WORDS)
            share = min(expected / len(rows), transport.KEPT_SHARE)
        cost = np.hstack([cost, np.full((len(rows), 1), NIL_COST)])
        masses = np.append(ot.unif(len(path)) * share, 1 - share)
        plan = ot.sinkhorn(ot.unif(len(rows)), masses, cost, settings.regularisation, stopThr=1e-4)
        kept = {w: row for w, row in zip(rows, plan, strict=True) if row.argmax() < len(path)}
        found |= {word: (pruning.KEPT, 1 - row[-1] / row.sum()) for word, row in kept.items()}
        for word in kept:
            for bridge in nx.shortest_path(self.tree, word, first):
                found.setdefault(bridge, (pruning.BRIDGE, 1.0))
        return found

    def scores(self, source: int, target: int) -> np.ndarray:
        """The raw scores of the pair of mentions with these indices."""
        head, vectors, output = self.head, self.scorer.vectors, self.scorer.output
        events = self.scorer.layout.events[[source, target]].tolist()
        found, gcn = self.graph(*events), head.gcn
        words, (roles, weights) = list(found), zip(*found.values(), strict=True)
        ends = [words.index(event) for event in events]
        adjacency = nx.to_numpy_array(self.tree, nodelist=words) + np.eye(len(words))
        mean = torch.tensor(adjacency / adjacency.sum(1, keepdims=True)).float().to(vectors.device)
        reading = head.read(vectors[words], torch.tensor(ends), output)
        states = reading.words.unflatten(0, (len(words), -1))[range(len(words)), list(roles)]
        if gcn.oriented:
            states = states + gcn.places[self.places(words, *events)]
        if head.config.learned_cost:
            states = states * states.new_tensor(weights)[:, None]
        ways = [nx.shortest_path(self.tree, word, events[0]) for word in words]
        onward = [words.index(way[:2][-1]) for way in ways]
        for layer in gcn.layers:
            seen = [mean @ states, states, states[onward]] if gcn.oriented else [mean @ states]
            states = states + layer(torch.cat(seen, dim=1)).relu()
        if gcn.oriented:
            met = gcn.word(states) + gcn.events(states[ends].flatten())
            states = gcn.norm(states + met.relu())
        scores: torch.Tensor = head.classifiers[output](
            torch.cat([*states[ends], states.amax(0)])[None],
            *reading.mentions.split(1, dim=1),
            cosine=reading.units[0] @ reading.units[1],
            known=self.scorer.features(np.array([[source, target]])).to(vectors.device),
        )
        return scores.mean(0)[0].cpu().numpy()
