from dataclasses import replace

from subevent_core.analysis.evaluation import evaluate
from subevent_core.analysis.evaluation.gold import Gold
from subevent_core.analysis.evaluation.heads import matched
from subevent_core.analysis.evaluation.predictions import Predictions
from subevent_core.analysis.evaluation.summary import summary
from subevent_core.document import Mention
from subevent_core.formats import jsonl
from subevent_core.formats.corpora import minimal_pairs


def test_a_pair_counts_only_when_both_versions_are_right(tmp_path):
    pairs = minimal_pairs("behaviour:en:dev")
    gold = Gold.of(version for pair in pairs for version in pair.versions)
    blind = [replace(p.apart, relations=()) if p.kind == "date" else p.apart for p in pairs]
    blind += [replace(p.linked, relations=()) if p.kind == "date" else p.linked for p in pairs]
    (tmp_path / "guess.jsonl").write_text(jsonl.write(blind), "utf-8")
    guesses = Predictions.read(gold.documents, str(tmp_path / "guess.jsonl"))
    found = summary(evaluate(gold, guesses))["minimal_pairs"]
    dates = sum(pair.kind == "date" for pair in pairs)
    assert (found["pairs"], round(found["both_right"])) == (50, 100 - 2 * dates)
    assert {kind for kind, share in found["kinds"].items() if share < 100} == {"date"}


def test_a_detected_mention_matches_the_gold_one_with_its_head_word(lens):
    def marked(*spans):
        return parsed.annotated(Mention(f"e{a}", a, b, parsed.text[a:b]) for a, b in spans)

    parsed = lens.parse("Rome won the Second Punic War.")
    found = matched(marked((5, 8), (26, 29)), marked((0, 4), (13, 29)))
    assert [(m.id, m.text) for m in found.mentions] == [("e0", "Rome"), ("e13", "War")]
