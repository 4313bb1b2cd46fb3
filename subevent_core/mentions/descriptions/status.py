"""Whether the text says that an event happened."""

from collections.abc import Sequence

from subevent_core.mentions.descriptions.tree import Tree

DENIED, PLANNED, POSSIBLE = STATUSES = "denied", "planned", "possible"


def of_clause(tree: Tree, verbs: Sequence[int]) -> str | None:
    """The status of the first of `verbs`, which the others govern, as in "plans to sell"."""
    top, governors = verbs[-1], verbs[1:]
    helpers = [word for verb in verbs for word in tree.below(verb, "aux", "cop")]
    adverbs = [word for verb in verbs for word in tree.below(verb, "advmod")]
    markers = tree.below(top, "mark", "case")
    parties = [*tree.below(top, "nsubj"), *tree.below(verbs[0], "obj")]
    counted = [word for party in parties for word in tree.below(party, "det")]
    deniers = [*verbs, *helpers, *adverbs, *markers, *parties, *counted]
    if tree.having("not", deniers) or tree.having("fail", governors):
        return DENIED
    if tree.having("if", [*markers, *adverbs]) or tree.having("maybe", [*governors, *adverbs]):
        return POSSIBLE
    alone = not helpers and not tree.below(top, "nsubj")
    if (
        tree.having("future", [*verbs, *helpers])
        or tree.having("plan", [*governors, *helpers])
        or (alone and tree.label(top) == "advcl" and tree.having("purpose", markers))
    ):
        return PLANNED
    if tree.having("modal", [*governors, *helpers]):
        return POSSIBLE
    head = tree.words[top].head
    if alone and head is not None:
        if tree.label(top) == "conj" and tree.label(head) != "conj":  # "will close and move"
            shared = of_clause(tree, [head])
            return None if shared == DENIED else shared
        if tree.label(top) == "acl" and markers and tree.having("plan", [head]):
            return PLANNED
    return None


def of_noun(tree: Tree, noun: int) -> str | None:
    """The status of an event that a noun names, as in "no injuries" or "the planned strike"."""
    around = tree.below(noun, "det", "case", "amod", "advmod")
    head = tree.words[noun].head
    stopped = (
        head is not None
        and (tree.label(noun) == "obj" or (tree.label(noun) == "nsubj" and _passive(tree, head)))
        and tree.having("stop", [head])
        and not of_clause(tree, [head])
    )
    if stopped or tree.having("not", tree.below(noun, "det", "case")):
        return DENIED
    if tree.having("plan", around):
        return PLANNED
    return POSSIBLE if tree.having("maybe", around) else None


def _passive(tree: Tree, verb: int) -> bool:
    return not tree.below(verb, "obj", "ccomp", "xcomp")
