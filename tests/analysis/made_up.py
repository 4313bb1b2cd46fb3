"""Random documents, predictions and runs."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from subevent_core.analysis.evaluation import evaluate
from subevent_core.analysis.evaluation.gold import Gold
from subevent_core.analysis.evaluation.predictions import Predictions
from subevent_core.analysis.pair_table import run_from_table
from subevent_core.analysis.run import SUBEVENTS
from subevent_core.document import LABELS, Document, Mention, Relation

WORDS = ("Storm", "storm", "flood", "rescue", "vote", "trial")


def document(id, words, relations=(), *, marked=None, **fields):
    """Each word is a sentence with the mention e0, e1, ... A relation is (0, 1, label, ...)."""
    text, mentions = f"Report {id}. ", []
    for index, word in enumerate(words):
        text += "The "
        if marked is None or index in marked:
            mentions.append(Mention(f"e{index}", len(text), len(text) + len(word), word))
        text += f"{word} began. "
    links = [Relation(f"e{a}", f"e{b}", *rest) for a, b, *rest in relations]
    return Document(id, text, **{"language": "en"} | fields).annotated(mentions, links)


def corpus(seed, *, protocol=None, own_mentions=False, system=0):
    """Gold documents, which depend on `seed` alone, and a system's predictions."""
    random, guessing = np.random.default_rng(seed), np.random.default_rng([seed, system])
    gold, predicted = [], []
    for number in range(5):
        words = random.choice(WORDS, random.integers(3, 8)).tolist()
        for side, chance in ((gold, random), (predicted, guessing)):
            marked = [
                n for n in range(len(words)) if n < 2 or not own_mentions or chance.random() < 0.8
            ]
            relations = [
                (a, b, str(chance.choice(LABELS)), chance.random(), int(chance.integers(1, 3)))
                for a, b in combinations(marked, 2)
                if chance.random() < 0.7
            ]
            side.append(document(f"d{number}", words, relations, marked=marked))
        language = "en" if number % 2 else "nl"
        relations = tuple(replace(r, probability=None) for r in gold[-1].relations)
        gold[-1] = replace(gold[-1], protocol=protocol, language=language, relations=relations)
    return gold, predicted


def scored(gold, predicted, **options):
    """The gold is taken as it is listed, since random links do not agree with each other."""
    listed = Gold("gold", tuple(gold), (None,) * len(gold))
    return evaluate(listed, Predictions.match(gold, predicted), **options).pairs()


def table_run(seed, size=300, scheme=SUBEVENTS, **columns):
    random = np.random.default_rng(seed)
    probabilities = random.dirichlet(np.ones(len(scheme.labels)) / 2, size)
    table = {
        "mention_a": random.choice(WORDS, size),
        "mention_b": [f"event {n}" for n in range(size)],
        "gold": random.choice(scheme.labels, size),
        "predicted": np.array(scheme.labels)[probabilities.argmax(1)],
        "group": random.integers(0, 12, size),
        "topic": random.choice(["sport", "war", "law"], size),
        "word_distance": random.integers(1, 60, size),
    }
    return run_from_table(pd.DataFrame(table | columns), scheme, probabilities=probabilities)
