"""A short phrase for each mention that says who did what, made of the words of its sentence."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from subevent_core.document import Document, Mention
from subevent_core.mentions.descriptions import status
from subevent_core.mentions.descriptions.tree import Tree
from subevent_core.mentions.spans import covered_words

#: Where and when are added while a description stays within this many words.
ROOM = 8
#: A mention of this many words describes itself.
_WORDY = 4
#: In these languages a description starts with its subject.
_SUBJECT_FIRST = ("en", "nl", "da")


@dataclass(frozen=True, slots=True)
class Description:
    """What a mention is about.

    Attributes:
        text: Such as "quake flattened buildings in Palu".
        action: The mention with its verb's particle, such as "instortte" for "stortte ... in".
        status: `denied`, `planned` or `possible` if the text does not say that it happened.
        head: The index of the mention's head word.
    """

    text: str
    action: str
    status: str | None
    head: int

    def __str__(self) -> str:
        return f"{self.text} [{self.status}]" if self.status else self.text


def describe(document: Document) -> list[Description]:
    """A description of each mention of a parsed document."""
    return list(map(describer(document), document.mentions))


def describer(document: Document) -> Callable[[Mention], Description]:
    """A function that describes one mention of a parsed document."""
    tree, spans = Tree(document), dict(zip(document.mentions, covered_words(document), strict=True))
    return lambda mention: _description(tree, spans[mention])


def best(descriptions: Iterable[Description]) -> Description:
    """The description for an event with several mentions: the first that says enough."""
    return max(descriptions, key=lambda own: min(len(own.text.split()), 3))


def _description(tree: Tree, span: range) -> Description:
    head = next((word for word in span if tree.words[word].head not in span), span[0])
    verbs, above = [head], tree.words[head].head
    while above is not None and _completes(tree, verbs[-1], above):
        verbs.append(above)
        above = tree.words[above].head
    particles = []
    if len(verbs) > 1 or tree.is_clause(head):
        words, state = _clause(tree, verbs, span), status.of_clause(tree, verbs)
        particles = [word for word in tree.below(head, "compound") if word not in span]
    else:
        words, state = _noun(tree, head, span), status.of_noun(tree, head)
    action = tree.spelled(sorted([*span, *particles]))
    if tree.language == "nl" and len(particles) == len(span) == 1:
        action = tree.form(particles[0]) + tree.form(head)
    return Description(tree.spelled(span if len(span) >= _WORDY else words), action, state, head)


def _completes(tree: Tree, word: int, above: int) -> bool:
    """Whether a word makes one predicate with the verb above it, as in "began to burn"."""
    return tree.label(word) in ("xcomp", "aux", "cop") or (
        tree.label(word) == "compound" and tree.is_clause(above)
    )


def _noun(tree: Tree, noun: int, span: range) -> list[int]:
    above = tree.words[noun].head
    if above is not None and tree.label(noun) in ("compound", "amod", "flat"):
        noun = above  # "rescue efforts", "injured people"
    words = {*span, *tree.phrase(noun, case=False), *tree.having("not", tree.below(noun, "case"))}
    return sorted(_grown(words, [tree.phrase(n) for n in tree.below(noun, "nmod") if n > noun]))


def _clause(tree: Tree, governed: Sequence[int], span: range) -> list[int]:
    """The words for the first of the `governed` verbs, in the order in which they are read."""
    top, verbs, below = governed[-1], list(governed), governed[:1]
    while below := tree.below(below[0], "xcomp")[:1]:
        verbs += below
    words, objects = set(span), []
    for verb in verbs:
        nominal = tree.below(verb, "cop") or not tree.is_clause(verb)
        words.update(tree.phrase(verb) if nominal else [verb])
        words.update(tree.below(verb, "aux", "cop", "expl", "fixed"))
        words.update(w for part in tree.below(verb, "compound") for w in tree.idiom(part))
        words.update(tree.having("particle", tree.below(verb, "advmod")))
        words.update(tree.having("not", tree.below(verb, "advmod", "mark")))
        objects += tree.below(verb, "obj", "iobj")
        if verb != top:
            words.update(tree.below(verb, "mark"))
    subjects = _subjects(tree, top)
    opening, subjects = _opening(tree, top, subjects, objects)
    objects = [word for word in objects if word not in opening]
    if not subjects:  # "to buy", "om te kopen"
        words.update(tree.having("infinitive", tree.below(top, "mark")))
    subject = {word for head in subjects for word in tree.phrase(head, case=tree.language == "ur")}
    words.update(subject, opening, (word for head in objects for word in tree.phrase(head)))
    obliques = [n for verb in verbs for n in tree.below(verb, "obl") if n not in opening]
    obliques.sort(key=lambda word: abs(word - governed[0]) * (1 if word > governed[0] else 2))
    settings = [tree.phrase(word) for word in obliques]
    if settings and not objects:  # Without an object, "led to chaos" needs its complement.
        words.update(settings[0])
    of_subject = [part for head in subjects for part in tree.additions(head)]
    of_object = [part for head in objects for part in tree.additions(head)]
    words = _grown(words, [*of_subject, *of_object, *filter(tree.is_particular, settings)])
    subject.update(word for part in of_subject for word in part if word in words)
    if opening or not subject or tree.language not in _SUBJECT_FIRST:
        return sorted(words)
    return _main_clause(tree, top, sorted(subject), sorted(words - subject))


def _subjects(tree: Tree, verb: int) -> list[int]:
    """A verb's own subject, or else the one that it shares with the verb before "and"."""
    while not (subjects := tree.below(verb, "nsubj")) and tree.label(verb) == "conj":
        if (above := tree.words[verb].head) is None:
            break
        verb = above
    if (above := tree.words[verb].head) is not None and tree.label(verb) == "acl":
        where = tree.having("relative", tree.below(verb, "advmod", "obl", "obj"))
        participle = not (subjects or where or tree.below(verb, "mark"))
        stays = tree.language == "nl" and not tree.below(verb, "aux", "cop")
        if participle or (tree.having("relative", subjects) and not stays):
            return [above]
    return subjects[:1]


def _opening(
    tree: Tree, verb: int, subjects: list[int], objects: list[int]
) -> tuple[list[int], list[int]]:
    """The words that a clause needs before it if it cannot stand alone, and its subject then.

    "the rubble that the storm left" needs its noun. A Dutch verb that ends its clause needs the
    conjunction, since its particle could not be split off: "toen dak instortte".
    """
    above = tree.words[verb].head
    last = tree.language == "nl" and not tree.below(verb, "aux", "cop")
    if above is not None and tree.label(verb) == "acl":
        if subjects == [above]:  # "man arrested in Ghent" keeps its order.
            return (tree.phrase(above, case=False) if last else []), subjects
        others = tree.below(verb, "advmod", "obl", "mark") if last or not subjects else []
        if pronouns := tree.having("relative", [*subjects, *objects, *others])[:1]:
            return [*tree.phrase(above, case=False), *pronouns], subjects
    return (tree.below(verb, "mark") if last and subjects else []), subjects


def _main_clause(tree: Tree, verb: int, subject: list[int], rest: list[int]) -> list[int]:
    """The subject, the finite verb and the rest, wherever the sentence had them."""
    finite = min(tree.below(verb, "aux", "cop"), default=verb)
    if finite not in rest:
        return [*subject, *rest]
    if tree.language == "nl":
        return [*subject, finite, *(word for word in rest if word != finite)]
    start = min(finite, subject[0]) if tree.label(verb) != "acl" else 0
    fronted = [word for word in rest if word < start and tree.label(word) != "expl"]
    if any(tree.label(word) == "expl" and word < finite < subject[0] for word in rest):
        return sorted([*subject, *rest])  # "there was a fire"
    return [*subject, *(word for word in rest if word not in fronted), *fronted]


def _grown(words: set[int], additions: Iterable[Sequence[int]]) -> set[int]:
    for addition in additions:
        if len(larger := words.union(addition)) <= ROOM:
            words = larger
    return words
