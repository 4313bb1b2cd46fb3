"""Scores on minimal pairs: the share of pairs in which both versions get the right label."""

from typing import Any

import pandas as pd

from subevent_core.analysis.run import Run


def outcomes(run: Run) -> pd.DataFrame:
    """For each minimal pair: its kind, its language and whether both versions are right.

    The versions of a pair are the documents NAME-linked and NAME-apart, in which the gold
    mentions e1 and e2 are tested. Other runs give no rows.
    """
    tested = run.mentions["id"].isin(["e1", "e2"]).to_numpy() & run.mentions["in_gold"].to_numpy()
    rows = run.pairs[tested[run["a"]] & tested[run["b"]]]
    names = pd.Series(run.about.groups).str.extract(r"(.*)-(?:linked|apart)$")[0].to_numpy()
    versions = rows.assign(name=names[rows["group"]], right=rows["gold"] == rows["predicted"])
    pairs = versions.groupby("name").agg(
        kind=("topic", "first"),
        language=("language", "first"),
        right=("right", "all"),
        versions=("right", "size"),
    )
    return pairs[pairs.pop("versions") == 2]


def summary(run: Run) -> dict[str, Any] | None:
    """In percent: in all, by kind of cue and by language. None if the run has no minimal pairs."""
    if not run.documents or (found := outcomes(run)).empty:
        return None
    shares = {
        f"{column}s": (100 * found.groupby(column, observed=True)["right"].mean()).to_dict()
        for column in ("kind", "language")
    }
    return {"pairs": len(found), "both_right": 100 * float(found["right"].mean())} | shares
