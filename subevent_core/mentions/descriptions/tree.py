"""A parsed document as descriptions read it: dependents by label, and short noun phrases."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from subevent_core.document import Document
from subevent_core.mentions import calendar
from subevent_core.mentions.descriptions.cues import cues
from subevent_core.normalise import normalise

_NOMINAL = {"nsubj", "obj", "iobj", "obl", "nmod", "appos", "compound", "flat", "amod"}
_OF_VERB = "nsubj", "obj", "aux", "cop", "expl", "ccomp"
_OF_NOUN = "det", "nummod", "amod", "nmod", "case"
_ONE_NAME = "flat", "fixed", "compound", "goeswith", "nummod"
#: Such as "three weeks" in "three weeks after the storm".
_MEASURES = "nmod:unmarked", "nmod:npmod", "nmod:tmod"
#: A phrase is followed this many levels down, however deep a faulty tree is.
_DEPTH = 4


class Tree:
    """Words go by their index in the document."""

    def __init__(self, document: Document) -> None:
        self.words, self.language = document.words, document.language
        self._text = document.text
        self._children: dict[int | None, list[int]] = defaultdict(list)
        for index, word in enumerate(self.words):
            self._children[word.head].append(index)

    def label(self, word: int) -> str:
        """The dependency label without its subtype."""
        return self.words[word].label.partition(":")[0]

    def below(self, word: int, *labels: str) -> list[int]:
        """The dependents with one of these labels, in text order."""
        return [child for child in self._children[word] if self.label(child) in labels]

    def form(self, word: int) -> str:
        """The word in its clean spelling."""
        return normalise(self.words[word].text)

    def having(self, cue: str, words: Iterable[int]) -> list[int]:
        """Those of `words` that can be this kind of cue."""
        return [word for word in words if cue in cues(self.form(word).lower(), self.language)]

    def is_clause(self, word: int) -> bool:
        """Whether a word heads a clause. Trees have no word classes, so the labels must tell."""
        if self.below(word, *_OF_VERB):
            return True
        while self.label(word) == "conj" and not self.below(word, *_OF_NOUN):
            if (head := self.words[word].head) is None or self.below(head, *_OF_VERB):
                return True
            word = head
        return self.label(word) not in _NOMINAL and not self.below(word, *_OF_NOUN[:-1])

    def is_particular(self, words: Iterable[int]) -> bool:
        """Whether these words hold a name or a date."""
        return any(
            form[:1].isupper() or form[:1].isdigit() or calendar.meaning(form, self.language)
            for form in (self.form(w) for w in words if self.label(w) not in ("case", "det"))
        )

    def phrase(self, head: int, *, case: bool = True, depth: int = _DEPTH) -> list[int]:
        """A noun with the words that it cannot do without, such as "hundreds of old homes"."""
        if not depth:
            return [head]
        determiners, nouns = self.below(head, "det"), self.below(head, "nmod")
        articles = self.having("article", determiners)
        adjectives = sorted(self.below(head, "amod"), key=lambda word: abs(word - head))
        after = [noun for noun in nouns if noun > head][:1]
        parts = [
            *self.below(head, *_ONE_NAME, *["case", "mark"] * case),
            *(word for word in determiners if word not in articles),
            *(word for word in adjectives[:2] if not self.below(word, "obl", "obj", "advcl")),
            *self.having("not", self.below(head, "advmod")),
            *[n for n in nouns if n < head and self.words[n].label not in _MEASURES][-1:],
            *(noun for noun in after if depth == _DEPTH and self._completes(noun)),
        ]
        if case and self.having("between", self.below(head, "case")):
            parts += [w for n in self.below(head, "conj") for w in (*self.below(n, "cc"), n)]
        words = {head, *(w for part in parts for w in self.phrase(part, depth=depth - 1))}
        return sorted(words.union(*map(self._range, words)))

    def idiom(self, part: int) -> list[int]:
        """A verb's particle, which may be several words, as in "om het leven komen"."""
        return [part, *self.below(part, "fixed", "case", "det")]

    def additions(self, head: int) -> list[list[int]]:
        """What may join a noun's phrase if there is room: "and X", then "in Y"."""
        joined = self.below(head, "conj")
        found = [[w for n in joined for w in (*self.below(n, "cc", "punct"), *self.phrase(n))]]
        if not joined or any(map(self.is_clause, joined)):
            found = []
        return found + [self.phrase(n) for n in self.below(head, "nmod") if n > head][:2]

    def spelled(self, words: Sequence[int]) -> str:
        """These words in this order, with the hyphens that join them in the text."""
        text = ""
        for before, word in zip([None, *words], words, strict=False):
            gap = " "
            if before is not None and 0 < word - before <= 2:
                between = self._text[self.words[before].end : self.words[word].start]
                shared = self.words[before].start == self.words[word].start
                if between.strip() in ("-", "/", ".", "'", "&"):
                    gap = between
                elif not between and (not shared or "'" in self.form(word)):
                    gap = ""
            form = self.form(word)
            if text and form.istitle() and self.label(word) in ("case", "det", "aux", "cop"):
                opens = not word or self.words[word - 1].sentence != self.words[word].sentence
                form = form.lower() if opens else form
            text += gap + form
        return " ".join(text.split()).lstrip(". ").strip(",;: ")

    def _range(self, word: int) -> range:
        """The rest of a range of numbers that starts here, as in "5 to 10"."""
        three = self.words[word : word + 3]
        numbers = [own.text[:1].isdigit() and own.sentence == three[0].sentence for own in three]
        return range(word + 1, word + 3) if numbers == [True, False, True] else range(0)

    def _completes(self, noun: int) -> bool:
        markers = self.below(noun, "case", "mark")
        return not markers or bool(self.having("of", markers))
