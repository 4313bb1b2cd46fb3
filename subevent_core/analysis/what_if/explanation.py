"""An alignment in plain words. Every sentence is made from what the model computed."""

from collections import Counter

import numpy as np

from subevent_core.analysis.what_if import differences
from subevent_core.document import CHILD_PARENT, COREF, NOREL, PARENT_CHILD, Document, mirrored
from subevent_core.normalise import whole
from subevent_core.subevents.alignment import IN_GRAPH, Alignment
from subevent_core.subevents.evidence import Evidence
from subevent_core.subevents.settings import EVERY_SENTENCE
from subevent_core.subevents.sinkhorn import CHECK_EVERY, TOLERANCE

_CLAIMS = {
    PARENT_CHILD: "{1} is part of {0}",
    CHILD_PARENT: "{0} is part of {1}",
    COREF: "{0} and {1} are the same event",
    NOREL: "{0} and {1} are separate events",
}
_OUTCOMES = {
    PARENT_CHILD: "{1} would be part of {0}",
    CHILD_PARENT: "{0} would be part of {1}",
    COREF: "they would be the same event",
    NOREL: "the link would be lost",
}
_CHOSEN_BY = {
    "path": "the graph is the path alone",
    "tree": "the graph is the whole tree",
    "random": "words are chosen at random",
    "nearest": "the words nearest in the tree are chosen",
}
#: Evidence that moves the probability by less than this is not shown.
_NOTICEABLE = 0.02
_MOST_SHOWN = 5
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def quoted(text: str) -> str:
    """In quotation marks, and isolated so that right-to-left words leave the sentence in order."""
    return f"“\u2068{text}\u2069”" if not text.isascii() else f"“{text}”"


def claim(label: str, source: str, target: str) -> str:
    """What a label says of two mentions."""
    return _CLAIMS[label].format(quoted(source), quoted(target))


def gold(document: Document, source: str, target: str) -> str | None:
    """The pair's annotated label, if the document is annotated."""
    if not document.labelled_by and all(r.probability is not None for r in document.relations):
        return None
    labels = {(r.source, r.target): r.label for r in document.relations}
    return labels.get((source, target)) or mirrored(labels.get((target, source), NOREL))


def shown_words(alignment: Alignment) -> list[int]:
    """The sentences that hold a candidate, a word of the graph or evidence, as word indices."""
    words = alignment.document.words
    marked = [*alignment.what_if.hide, *(span.words[0] for span in strongest(alignment))]
    sentences = {words[w].sentence for w in (*alignment.words_with(*IN_GRAPH, "nil"), *marked)}
    return [index for index, word in enumerate(words) if word.sentence in sentences]


def names(alignment: Alignment) -> dict[int, str]:
    """A name for each shown word. Words that repeat are numbered in text order: the₁, the₂."""
    texts = {word: whole(alignment.document.words[word].text) for word in shown_words(alignment)}
    totals, seen = Counter(texts.values()), Counter[str]()
    for word, text in texts.items():
        if totals[text] > 1 and alignment.roles[word] != "outside":
            seen[text] += 1
            texts[word] += str(seen[text]).translate(_SUBSCRIPTS)
    return texts


def strongest(alignment: Alignment) -> list[Evidence]:
    """The evidence that is worth a reader's attention."""
    spans = (alignment.evidence or [])[:_MOST_SHOWN]
    return [span for span in spans if abs(span.change) >= _NOTICEABLE]


def why(alignment: Alignment) -> str | None:
    """The strongest evidence in one sentence, once it has been measured."""
    if alignment.evidence is None:
        return None
    if not alignment.evidence:
        return "The text has no words besides the two events, so there is nothing to hide."
    if not (spans := strongest(alignment)):
        return "No one phrase decides this: each that was measured moves it by under 2 points."
    span, label = spans[0], alignment.label
    other, words = alignment.decided(span.probabilities), quoted(" ".join(span.text.split()))
    if label == alignment.own_label != other:
        now, then = (
            found[label if other == NOREL else other]
            for found in (alignment.probabilities, span.probabilities)
        )
        outcome = _OUTCOMES[other].format(
            *map(quoted, (alignment.source.text, alignment.target.text))
        )
        needs = needed(alignment, other, span.probabilities)
        return f"Without {words}, {outcome}: {now:.0%} to {then:.0%}{needs}."
    side, verb = ("for", "falls") if span.change < 0 else ("against", "rises")
    return (
        f"{words} speaks most {side} this answer: without it, "
        f"{alignment.probability:.0%} {verb} to {span.probabilities[label]:.0%}."
    )


def needed(alignment: Alignment, label: str, probabilities: dict[str, float]) -> str:
    """A clause that names the threshold, for a link that passes it without being likeliest."""
    point, own = alignment.point, probabilities[label]
    threshold = point.coref_threshold if label == COREF else point.threshold
    passes = label != NOREL and threshold <= own < max(probabilities.values())
    return f", where a link needs only {threshold:.0%}" if passes else ""


def summary(alignment: Alignment) -> str:
    """How large the graph is, and which word off the path counts most."""
    kept, bridges = (len(alignment.words_with(role)) for role in ("kept", "bridge"))
    path = len(alignment.words_with("event", "path"))
    sentence = f"The model read {_count(path, 'path word')} and kept {kept} more"
    if alignment.settings.keep == "transport":
        sentence += f" of {_count(len(alignment.rows), 'candidate')}"
    sentence += f", with {_count(bridges, 'bridge')}." if bridges else "."
    if kept and not alignment.removals:
        return f"{sentence} That is too many to rank by removing each."
    for word, move in list(alignment.influence().items())[:1]:
        if abs(move) < 0.005:
            return f"{sentence} Taking any one out of the graph changes under half a point."
        name = quoted(names(alignment)[word])
        return f"{sentence} Taking {name} out of the graph changes most: {_points(move)}."
    return sentence


def change(before: Alignment, after: Alignment) -> str:
    """What a what-if did."""
    label = before.label
    move = _points(after.probabilities[label] - before.probabilities[label])
    outcome = "holds" if after.label == label else f"becomes {after.label}"
    named, words, what_if = names(after), after.document.words, after.what_if
    bridges = set(after.words_with("bridge"))
    edits = {
        "forced in": what_if.keep,
        "forced out": what_if.drop - bridges,
        "needed as a bridge, so not forced out": what_if.drop & bridges,
        "hidden from the encoder": what_if.hide,
        "new head": {w for w, old in enumerate(before.document.words) if old.head != words[w].head},
    }
    listed = [
        f" {quoted(named.get(word, words[word].text))}: {edit}."
        for edit, some in edits.items()
        for word in sorted(some)
    ]
    same_problem = (before.rows, before.columns) == (after.rows, after.columns)
    if what_if.solver == "pot" and after.rows and same_problem:
        moved = np.abs(after.plan - before.plan).sum() / 2
        listed.append(f" POT's plan sends {moved:.2%} of the mass elsewhere.")
    return f"What-if: {label} moves {move}, and the label {outcome}.{''.join(listed)}"


def decision(alignment: Alignment) -> str | None:
    """Why the label is not simply the likeliest one, where it is not."""
    if not alignment.scored:
        return (
            "In a text with this many events, not every pair is scored. This one was passed over, "
            f"so it counts as {NOREL}. Scored alone, it is {alignment.own_label}."
        )
    if alignment.label != alignment.own_label:
        return (
            f"Alone, this pair would be {alignment.own_label}. It is {alignment.label} so that "
            "the document's links form one consistent hierarchy."
        )
    if alignment.probability < max(alignment.probabilities.values()):
        point = alignment.point
        return (
            f"The label is not the likeliest: a subevent link needs {point.threshold:.0%} and "
            f"coreference {point.coref_threshold:.0%}."
        )
    return None


def convergence(alignment: Alignment) -> str:
    """How the solver ended."""
    if not alignment.errors:
        return "This pair has no candidate words, so there was nothing to transport."
    iterations, error = CHECK_EVERY * len(alignment.errors), alignment.errors[-1]
    state = "converged in" if alignment.converged else "has NOT converged after"
    ending = f"Sinkhorn {state} {iterations} iterations"
    if alignment.what_if.solver == "pot":
        ending = f"POT's Sinkhorn {'converged' if alignment.converged else 'has NOT converged'}"
    return f"{ending}: marginal error {error:.1e}, tolerance {TOLERANCE:.0e}."


def cautions(alignment: Alignment) -> list[str]:
    """What a reader must know before trusting the figures."""
    found = []
    if not alignment.converged:
        found.append(
            f"{convergence(alignment)} The plan misses its marginals, and the kept words and "
            "probabilities rest on it. Raise the regularisation."
        )
    trained = alignment.trained_settings
    if changed := differences(alignment.settings, trained):
        listed = ", ".join(
            f"{name} = {_setting(value)} (trained with {_setting(getattr(trained, name))})"
            for name, value in changed.items()
        )
        found.append(
            f"The model was not trained with these settings: {listed}. The result shows how it "
            "reacts, not how a model trained this way would do."
        )
    return found


def method(alignment: Alignment) -> str:
    """What the cost and the masses are under this alignment's settings."""
    settings = alignment.settings
    vectors = "learned projections of word vectors" if alignment.learned_cost else "word vectors"
    cost = f"the distance between {vectors}" if settings.semantics else "constant"
    masses = "equal"
    if settings.equations == "paper":
        masses = "the softmax of tree distances" if settings.syntax else masses
    elif settings.equations == "learned":
        cost += ", less a learned score of how likely the word is to decide the pair"
        masses = f"equal, and those scores give this pair's NIL {alignment.column_mass[-1]:.0%}"
    else:
        masses = f"equal, with {settings.nil_mass:.0%} for NIL"
        if settings.syntax:
            cost += f", plus {settings.step_cost:g} for each tree step to the nearer event"
    rule = "A word is kept when a path word gets more of its mass than NIL does."
    if settings.keep != "transport":
        rule = f"This plan does not pick the words: {_CHOSEN_BY[settings.keep]}."
    return f"The cost is {cost}. Masses are {masses}. {rule}"


def reasons(alignment: Alignment) -> dict[int, str]:
    """Why each shown word is in the graph or not."""
    named, rows = names(alignment), {word: row for row, word in enumerate(alignment.rows)}
    return {word: _reason(alignment, word, rows.get(word), named) for word in named}


def facts(alignment: Alignment) -> dict[int, dict[str, str]]:
    """The distances, masses and costs of each shown word."""
    named, influence = names(alignment), alignment.influence()
    found: dict[int, dict[str, str]] = {}
    for word in named:
        head, label = alignment.document.words[word].head, alignment.document.words[word].label
        found[word] = {"Arc": "root" if head is None else f"{label} of {quoted(named[head])}"}
        if alignment.steps[0, word] >= 0:
            found[word]["Steps to the events"] = " and ".join(map(str, alignment.steps[:, word]))
    for span in alignment.evidence or ():
        for word in named.keys() & span.words:
            found[word][f"Hiding {quoted(span.text)}"] = _points(span.change)
    if not alignment.rows:
        return found
    received = Counter(alignment.winners.values())
    for anchor, mass in zip(alignment.columns, alignment.column_mass, strict=True):
        if anchor is not None:
            found[anchor] |= {"Column mass": f"{mass:.3g}", "Rows won": str(received[anchor])}
    for row, word in enumerate(alignment.rows):
        column, anchor = _best_anchor(alignment, row)
        found[word]["Row mass"] = f"{alignment.row_mass[row]:.3g}"
        for name, at in ((quoted(named[anchor]), column), ("NIL", -1)):
            mass, cost = alignment.plan[row, at], alignment.cost[row, at]
            found[word][f"To {name}"] = f"mass {mass:.2g}, cost {cost:.2f}"
    for word, move in influence.items():
        found[word]["Out of the graph"] = _points(move)
    return found


def _reason(alignment: Alignment, word: int, row: int | None, named: dict[int, str]) -> str:
    role, what_if, keep = alignment.roles[word], alignment.what_if, alignment.settings.keep
    if role == "event":
        return "One of the two events: always in the graph."
    if role == "path":
        return "On the dependency path between the events: always in the graph."
    if word in what_if.keep:
        return "Kept because you forced it in."
    if role == "bridge":
        forced = "You forced it out, but it" if word in what_if.drop else "Not chosen, but it"
        return f"{forced} stays to connect a kept word to the path."
    if word in what_if.drop:
        return "Dropped because you forced it out."
    if role == "outside":
        return "Never a candidate: it is punctuation, or too many sentences from both events."
    outcome = "Kept" if role == "kept" else "Dropped"
    if keep != "transport" or row is None:
        return f"{outcome} because {_CHOSEN_BY[keep]}."
    column, anchor = _best_anchor(alignment, row)
    to_path = f"{alignment.shares[row, column]:.0%}", quoted(named[anchor])
    to_nil = f"{alignment.shares[row, -1]:.0%}", "NIL"
    winner, loser = (to_path, to_nil) if role == "kept" else (to_nil, to_path)
    return "{}: {} of its mass goes to {}, and {} to {}.".format(outcome, *winner, *loser)


def _best_anchor(alignment: Alignment, row: int) -> tuple[int, int]:
    """The column and the word, other than NIL, that get most of a row's mass."""
    column = len(alignment.columns) - 2 - int(np.argmax(alignment.shares[row, -2::-1]))
    return column, alignment.columns[column] or 0


def _setting(value: object) -> str:
    return "every sentence" if value == EVERY_SENTENCE else str(value).lower()


def _points(move: float) -> str:
    return f"{100 * move:+z.1f} points"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
