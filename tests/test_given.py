"""What a document brings survives the pipeline."""

from dataclasses import replace

from subevent_core.formats.annotation import notes


def test_given_trees_and_a_readers_notes_are_kept_beside_an_unparsed_sentence(lens):
    parsed = lens.parse("Waves flooded the harbour. Boats sank.")
    words = [
        replace(word, label="given") if word.sentence == 0 else replace(word, head=None, label="")
        for word in parsed.words
    ]
    given = notes.added(replace(parsed, words=tuple(words)), "one sentence has no heads.")
    prepared = lens.prepare(given)
    assert prepared.parsed
    assert [word.label == "given" for word in prepared.words] == [w.sentence == 0 for w in words]
    assert prepared.notes[0] == given.notes[0]
