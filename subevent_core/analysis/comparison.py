"""Two runs on the pairs that they share."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from msgspec import structs

from subevent_core.analysis import metrics, slices
from subevent_core.analysis.run import CATEGORIES, Run, protocols
from subevent_core.analysis.slices.facets import CAUSES, facets
from subevent_core.errors import InputError

CHANGES = ("Fixed", "Broken", "Wrong in both")


@dataclass(frozen=True)
class Comparison:
    """Two runs with the same rows, gold labels and facets, which are those of the first."""

    first: Run
    second: Run
    notes: tuple[str, ...] = ()

    def protocols(self) -> dict[str, "Comparison"]:
        """The comparison under each way of scoring that applies to it."""
        first, second = protocols(self.first), protocols(self.second)
        return {name: Comparison(first[name], second[name], self.notes) for name in first}

    def changes(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        """The rows that the second run fixed, broke, and left wrong."""
        was, now = (r["predicted"][rows] != r["gold"][rows] for r in (self.first, self.second))
        found = rows[was & ~now], rows[~was & now], rows[was & now]
        return dict(zip(CHANGES, found, strict=True))

    def scores(self, rows: np.ndarray) -> pd.DataFrame:
        """Micro precision and recall, and each F1, as `differences` gives them."""
        sides = []
        for run in (self.first, self.second):
            found = metrics.all_figures(metrics.resampled(run, rows), run.scheme)
            micro = found[metrics.MICRO]
            named = {f"{label} F1": figures["f1"] for label, figures in found.items()}
            sides.append({"Precision": micro["precision"], "Recall": micro["recall"]} | named)
        first, second = (np.stack(list(side.values()), axis=1) for side in sides)
        return differences(pd.DataFrame(index=list(sides[0])), first, second)

    def breakdown(self, rows: np.ndarray, name: str) -> pd.DataFrame:
        """Micro F1 for each value of a facet, as `differences` gives it."""
        table, codes = slices.value_counts(self.first, rows, name), facets(self.first)[name].codes
        first, second = (
            slices.resampled_f1(run, rows, codes, table["code"].to_numpy())
            for run in (self.first, self.second)
        )
        return differences(table.drop(columns="code"), first, second)

    def described(self, rows: np.ndarray) -> str:
        """What is compared, in one line."""
        about = self.first.about
        labelled = " The gold is model-labelled." * about.model_labelled
        return f"{len(rows):,} pairs of {about.gold}.{labelled}"

    @staticmethod
    def verdict(scores: pd.DataFrame) -> str:
        """What the `scores` say about micro F1, in words."""
        row = scores.loc[f"{metrics.MICRO} F1"]
        gap, low, high = (row[f"difference{end}"] for end in ("", "_low", "_high"))
        if not np.nan_to_num(gap):
            return "The two runs do not differ in micro F1 here."
        said = f"B's micro F1 is {abs(gap):.1f} points {'higher' if gap > 0 else 'lower'} than A's."
        if np.isnan(low):
            return f"{said} One document is too few to tell that from noise."
        reading = "That may be noise" if low <= 0 <= high else "That is beyond noise"
        return f"{said} {reading}: the 95% interval is {low:+.1f} to {high:+.1f}."

    def summary(self) -> dict[str, Any]:
        """What `subevent compare --format json` prints, for each protocol."""
        found = {}
        for name, both in self.protocols().items():
            rows = metrics.counted(both.first)
            causes = [cause for cause in CAUSES if cause in facets(both.first)]
            found[_key(name)] = {
                "pairs": len(rows),
                **{_key(change): len(part) for change, part in both.changes(rows).items()},
                "scores": _plain(both.scores(rows)),
                "slices": {cause: _plain(both.breakdown(rows, cause)) for cause in causes},
            }
        return found | {"documents": len(self.first.about.groups), "notes": list(self.notes)}


def differences(table: pd.DataFrame, first: np.ndarray, second: np.ndarray) -> pd.DataFrame:
    """`table` with `first`, `second`, their `difference` with its interval, and a two-sided `p`.

    Args:
        first: A figure for each row in each paired resample. Shape (samples, rows).
    """
    undefined = np.isnan(first) & np.isnan(second)
    first, second = (np.where(undefined, np.nan, np.nan_to_num(side)) for side in (first, second))
    gaps = (second - first).round(9)
    tail = np.minimum((gaps[1:] <= 0).sum(0), (gaps[1:] >= 0).sum(0))
    p = np.minimum(2 * (tail + 1) / ((~undefined[1:]).sum(0) + 1), 1)
    table = table.assign(first=first[0], second=second[0])
    table = slices.with_intervals(table, "difference", gaps)
    return table.assign(p=np.where(table["difference_low"].isna(), np.nan, p))


def compare(first: Run, second: Run) -> Comparison:
    """Match pairs by their texts and offsets.

    A pair with a mention that only one system found is unrelated for the other. Any other pair
    that only one run has is left out, and counted in the notes.
    """
    if first.scheme != second.scheme:
        raise InputError("These runs have different labels. Choose two runs of the same task.")
    texts = pd.factorize(pd.Series([*_documents(first), *_documents(second)], dtype=object))[0]
    own, other = texts[: len(first.documents)], texts[len(first.documents) :]
    in_first, in_second = _matched(first, second, own, other)
    if not len(in_first):
        raise InputError("These runs share no pair. Choose two runs on the same gold data.")
    extra_first = _detected(first, in_first, np.isin(own, other))
    extra_second = _detected(second, in_second, np.isin(other, own))
    added = second.pairs.iloc[extra_second]
    added = added.assign(
        a=added["a"] + len(first.mentions),
        b=added["b"] + len(first.mentions),
        group=pd.Index(own).get_indexer(other[added["group"]]),
    )
    pairs = pd.concat([first.pairs.iloc[[*in_first, *extra_first]], added], ignore_index=True)
    pairs["group"], kept = pd.factorize(pairs["group"], sort=True)
    pairs = pairs.astype(dict.fromkeys(CATEGORIES, "category"))
    about = structs.replace(
        first.about,
        groups=tuple(first.about.groups[group] for group in kept),
        corpora=tuple(first.about.corpora[group] for group in kept if first.documents),
        published=first.about.published
        if first.about.published == second.about.published
        else None,
    )
    documents = tuple(first.documents[group] for group in kept if first.documents)
    mentions = pd.concat([first.mentions, second.mentions], ignore_index=True)
    shared = Run(about, pairs, mentions, documents)
    absent_first, absent_second = (np.full(len(rows), -1) for rows in (extra_second, extra_first))
    left_out = (
        len(first) - len(in_first) - len(extra_first),
        len(second) - len(in_second) - len(extra_second),
    )
    notes = []
    if any(left_out):
        notes.append(
            "Left out: {:,} pairs only in the first run, {:,} only in the second.".format(*left_out)
        )
    if disputed := int((first["gold"][in_first] != second["gold"][in_second]).sum()):
        notes.append(f"The gold labels of {disputed:,} pairs differ. The first run's are used.")
    return Comparison(
        _predicting(shared, first, np.concatenate([in_first, extra_first, absent_first])),
        _predicting(shared, second, np.concatenate([in_second, absent_second, extra_second])),
        tuple(notes),
    )


def _documents(run: Run) -> list[tuple[str, int]]:
    """Each document's text, and how many before it have the same."""
    texts = pd.Series([document.text for document in run.documents], dtype=object)
    return list(zip(texts, texts.groupby(texts).cumcount(), strict=True))


def _matched(first: Run, second: Run, *texts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the shared pairs in each run."""
    places = []
    for run, documents in zip((first, second), texts, strict=True):
        owner = np.full(len(run.mentions), -1)
        for side in "ab" if run.documents else "":
            owner[run[side]] = documents[run["group"]]
        where = run.mentions["start"] if run.documents else run.mentions["offset"]
        context = "" if run.documents else run.mentions["context"]
        places.append(run.mentions[["text"]].assign(owner=owner, where=where, context=context))
    mentions = pd.concat(places).groupby(["owner", "where", "text", "context"]).ngroup().to_numpy()
    keyed = []
    for run, numbers in zip(
        (first, second), np.split(mentions, [len(first.mentions)]), strict=True
    ):
        table = pd.DataFrame({"key": numbers[run["a"]] * len(mentions) + numbers[run["b"]]})
        keyed.append(table.assign(repeat=table.groupby("key").cumcount(), row=table.index))
    both = keyed[0].merge(keyed[1], on=["key", "repeat"])
    return both["row_x"].to_numpy(), both["row_y"].to_numpy()


def _detected(run: Run, matched: np.ndarray, shared_documents: np.ndarray) -> np.ndarray:
    """The unmatched rows, in shared documents, of mentions that the gold lacks."""
    in_gold = run.mentions["in_gold"].to_numpy()
    found = ~(in_gold[run["a"]] & in_gold[run["b"]])
    found[matched] = False
    rows = np.flatnonzero(found)
    return np.asarray(rows[shared_documents[run["group"][rows]]])


def _predicting(shared: Run, source: Run, rows: np.ndarray) -> Run:
    """`shared` with the predictions of these rows of `source`, and unrelated where a row is -1."""
    labels = shared.scheme.labels
    blank = {"predicted": labels.index(shared.scheme.none)}
    names = ["predicted", *(f"p{index}" for index in range(len(labels)))]
    both = {prefix + name: name for prefix in ("", "published_") for name in names}
    columns = {
        column: np.where(rows < 0, blank.get(name, np.nan), source[column][rows])
        for column, name in both.items()
        if column in source.pairs
    }
    pairs = shared.pairs.drop(columns=list(both), errors="ignore").assign(**columns)
    about = structs.replace(shared.about, system=source.about.system, point=source.about.point)
    return replace(shared, about=about, pairs=pairs)


def _key(name: str) -> str:
    return name.lower().replace(" ", "_")


def _plain(table: pd.DataFrame) -> Any:
    return table.astype(object).where(table.notna(), None).to_dict("index")
