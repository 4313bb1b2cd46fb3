"""An evaluation as plain data: what `subevent evaluate --format json` prints."""

from dataclasses import astuple
from typing import Any

import msgspec
import numpy as np

from subevent_core.analysis import behaviour, curves, metrics
from subevent_core.analysis.evaluation import ByLanguage, Evaluation
from subevent_core.analysis.run import Run, published
from subevent_core.scoring.f1 import Score
from subevent_core.scoring.scores import attachment

FORMAT = 1


def summary(evaluation: Evaluation) -> dict[str, Any]:
    """Every figure, from 0 to 100. An interval is null where it is undefined."""
    found = run_summary(evaluation.run) if evaluation.run is not None else {}
    if evaluation.trees:
        found |= _attachment(evaluation.trees)
        for language, paired in evaluation.trees.items():
            entry = found.setdefault("languages", {}).setdefault(language, {})
            entry |= _attachment({language: paired})
    return {"format": FORMAT} | found


def run_summary(run: Run) -> dict[str, Any]:
    """The figures of a run: in all, by label, by language and on unseen articles."""
    about, everything = run.about, np.arange(len(run))
    table = metrics.score_table(run)
    found: dict[str, Any] = {"gold": about.gold, "system": about.system}
    found["operating_point"] = about.point
    found |= _scores(run, everything) | {"documents": len(about.groups)}
    found["published_protocol"] = about.published
    found["macro"] = _figures(table.loc[metrics.MACRO])
    found["labels"] = {
        label: _figures(table.loc[label]) | {"gold": int(table["gold"][label])}
        for label in run.scheme.labels
    }
    found["confusion"] = metrics.confusion(run).to_dict("index")
    languages = {
        code: _scores(run, everything[run.pairs["language"] == code])
        for code in run.pairs["language"].cat.categories
        if code
    }
    if about.triggers:
        for code, score in about.triggers.items():
            languages.setdefault(code, {})["triggers"] = _trigger_figures(score)
        counts = np.sum([astuple(score) for score in about.triggers.values()], axis=0)
        found["triggers"] = _trigger_figures(Score(*counts.tolist()))
    found["languages"] = languages
    if minimal_pairs := behaviour.summary(run):
        found["minimal_pairs"] = minimal_pairs
    if (error := link_calibration(run)) is not None:
        found["link_calibration_error"] = error
    if (unseen := run["article"] == "unseen").any():
        found["unseen_articles"] = _scores(run, everything[unseen]) | {
            "languages": {
                code: _scores(run, everything[unseen & (run.pairs["language"] == code)])
                for code in languages
            }
        }
    return found | {
        "model_labelled": about.model_labelled,
        "unmatched": len(about.unmatched),
        "unmatched_predictions": msgspec.to_builtins(about.unmatched),
        "notes": list(about.notes),
    }


def link_calibration(run: Run) -> float | None:
    """How far the probabilities of the predicted links are from the share of them that is right.

    It runs from 0 to 1, as a mean over ten bins. None without links or probabilities.
    """
    rows = np.flatnonzero(run.scheme.marks(run.scheme.scored)[run["predicted"]])
    if not len(rows) or not curves.has_probabilities(run):
        return None
    return curves.calibration(run, rows).error / 100


def pruning(run: Run, rows: np.ndarray) -> dict[str, float] | None:
    """How much transport keeps, in percent, over the pairs that have candidate words."""
    rows = rows[run["candidates"][rows] > 0]
    if not len(rows):
        return None
    share = run["kept"][rows].astype(float) / run["candidates"][rows]
    return {
        "pairs": len(rows),
        "median_kept": 100 * float(np.median(share)),
        "keep_none": 100 * float(np.mean(share == 0)),
        "keep_over_90": 100 * float(np.mean(share > 0.9)),
    }


def _scores(run: Run, rows: np.ndarray) -> dict[str, Any]:
    found = {"documents": len(np.unique(run["group"][rows])), "pairs": len(rows)}
    scores = found | _figures(metrics.micro(run, rows))
    if run.about.published:
        micro = metrics.micro(published(run), rows)
        scores |= {f"published_{name}": value for name, value in _figures(micro).items()}
    return scores | ({"pruning": kept} if (kept := pruning(run, rows)) else {})


def _figures(row: Any) -> dict[str, Any]:
    bounds = [float(row["f1_low"]), float(row["f1_high"])]
    found = {name: float(row[name]) for name in metrics.FIGURES}
    return found | {"f1_interval": None if np.isnan(bounds[0]) else bounds}


def _trigger_figures(score: Score) -> dict[str, float]:
    return {name: getattr(score, name) for name in (*metrics.FIGURES, "gold")}


def _attachment(trees: ByLanguage) -> dict[str, float]:
    paired = [pair for pairs in trees.values() for pair in pairs]
    uas, las = attachment(paired)
    return {"uas": uas, "las": las, "words": sum(len(gold.words) for gold, _ in paired)}
