"""The public corpora: what they are, whose they are, and where their files lie on GitHub."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from subevent_core.errors import InputError
from subevent_core.formats.corpora import texts


@dataclass(frozen=True)
class Source:
    """Files of one repository at one commit.

    Attributes:
        paths: Each path in the repository, with its path in the corpus's folder. Paths that end in
            a slash are folders, which are taken from the repository's archive.
    """

    repository: str
    commit: str
    paths: dict[str, str]

    @property
    def page(self) -> str:
        """Where a browser shows these files. The commit need not lie on the default branch."""
        return f"https://github.com/{self.repository}/tree/{self.commit}"


@dataclass(frozen=True)
class Corpus:
    """A corpus that can be downloaded.

    Attributes:
        files: A pattern for the paths, in the corpus's folder, that `checksum` covers.
        checksum: See `downloads.checksum`. GitHub's archives change; the files in them do not.
        unchecked: Treebank files whose checksum is not known. They must be valid CoNLL-U.
        build: Makes the corpus's files from the downloaded ones, in the folder that it is given.
    """

    name: str
    title: str
    credit: str
    about: str
    licence: str
    sources: tuple[Source, ...]
    files: str
    checksum: str
    unchecked: tuple[str, ...] = ()
    build: Callable[[Path], None] | None = None


def _treebank(name: str, code: str, commit: str) -> Source:
    files = ["LICENSE.txt", *(f"{code}-ud-{split}.conllu" for split in ("train", "dev", "test"))]
    return Source(f"UniversalDependencies/UD_{name}", commit, {f: f"UD_{name}/{f}" for f in files})


_TREEBANKS = (
    _treebank("Danish-DDT", "da_ddt", "85faf86dc3"),
    _treebank("Dutch-Alpino", "nl_alpino", "95e374a608d114ec6c6b32f0fbd5f324d29ef286"),
    _treebank("Dutch-LassySmall", "nl_lassysmall", "7880e0bc4c"),
    _treebank("English-EWT", "en_ewt", "15d613d844"),
    _treebank("Spanish-GSD", "es_gsd", "57c0456446"),
    _treebank("Turkish-BOUN", "tr_boun", "f828b02872123a8dfb336584eab0767c4e55c5f9"),
    _treebank("Turkish-IMST", "tr_imst", "bcd48daa99"),
    _treebank("Urdu-UDTB", "ur_udtb", "ed8da673c3"),
)
_CORPORA = (
    Corpus(
        "hieve",
        "HiEve",
        "Glavaš et al. 2014",
        "100 English news articles with subevent and coreference links.",
        "None stated at the source; a third party gives CC BY-NC-SA 3.0",
        (
            Source(
                "CogComp/JointConstrainedLearning",
                "0a34a7c7dca50f1e571fd91a5cb7859c38cf817d",
                {"hievents_v2/": ""},
            ),
        ),
        r"article-\d+\.xml|processed/article-\d+\.tsvx",
        "0857aff5f6f81068d5b4f70fd47f399c1e9170c75647afe48c2605bda19ebec4",
    ),
    Corpus(
        "msubevent",
        "mSubEvent",
        "Lai et al. 2022",
        "3,591 Wikipedia passages in English, Danish, Spanish, Turkish and Urdu, with subevents.",
        "None stated; the text is Wikipedia's",
        (
            Source(
                "ManHieu/OT_EERE",
                "2463d4c598681be3984dc723d5c2b62a0bbdc847",
                {f"datasets/mulerx/subevent-{c}-20/": f"{c}/" for c in "en da es tr ur".split()},
            ),
        ),
        r"\w\w/(train|dev|test)/[^/]+\.tsvx",
        "1b2460e0e1be109088834c0d8f390e59f92581f93b368de3f9ca5aa29603cd14",
    ),
    Corpus(
        "ecbplus",
        "ECB+",
        "Cybulska and Vossen 2014",
        "982 English news articles with event identity across documents.",
        "CC BY 3.0",
        (
            Source(
                "tommasoc80/EventStoryLine",
                "46edefee5e82e0917b823abe0a18bf8c7770f15c",
                {"ECB+_LREC2014/": ""},
            ),
        ),
        r"ECB\+/\d+/\w+\.xml|ECBplus_coreference_sentences\.csv|LICENSEDATA\.TXT",
        "49e1bae1dc2154c58960a45e599381c0ac35ffb99a48e6095dccd4bbf822212a",
    ),
    Corpus(
        "meantime",
        "MEANTIME",
        "Minard et al. 2016",
        "120 news articles in each of Dutch, English, Spanish and Italian, with event identity.",
        "CC BY 4.0",
        (
            Source(
                "anastasia-zhukova/Diverse_CDCR_datasets",
                "f266ddc1654b91b4d45067bd66bf962c687a0604",
                {
                    f"MEANTIME-prep/output_data/{split}/dataset.conll": f"{split}.conll"
                    for split in ("train", "val", "test")
                },
            ),
        ),
        r"(train|val|test)\.conll",
        "188a19aed5ea2d1b6f29cf47565dad661c2cefbb817363dd94084b7c3bdcb57e",
    ),
    Corpus(
        "ud",
        "Universal Dependencies",
        "each treebank's contributors",
        "Eight treebanks in the six languages, for training the parser.",
        "CC BY-SA 4.0; Turkish-IMST and Urdu-UDTB CC BY-NC-SA 4.0",
        _TREEBANKS,
        r"UD_[\w-]+/(\w+-ud-(dev|test)|tr_imst-ud-train)\.conllu",
        "96ba91bbbfecb6c01ff0704e7b75f2daae4c662bc48d1eb86ebd12155c334efc",
        tuple(
            name
            for treebank in _TREEBANKS
            for name in treebank.paths.values()
            if name.endswith("-train.conllu") and "IMST" not in name
        ),
    ),
    Corpus(
        "texts",
        "News and Wikipedia texts",
        "NTREX-128 by Federmann, Kocmi and Xin 2022; Wikinews and Wikipedia contributors",
        "1,883 articles in the six languages, without labels. The corpus real labels some of them.",
        "NTREX CC BY-SA 4.0; Wikinews CC BY 2.5; Wikipedia CC BY-SA",
        (
            Source(
                "MicrosoftTranslator/NTREX",
                "8561f6a622db9edad1217683e5c83daefd8bb2bf",
                texts.ntrex_paths(),
            ),
            Source(
                "vanatteveldt/wikinews",
                "347254178bf343f3801aac1d03c41cc09c35decb",
                texts.wikinews_paths(),
            ),
            Source(
                "cltl/DutchFrameNetData",
                "30a7c8da0cafea27295192b9729d23f8fa9cca51",
                texts.wikipedia_paths(),
            ),
        ),
        r"(ntrex|wikinews|wikipedia)-\w\w\.jsonl",
        "86a798258dfc64292b201f77cc0acdb6ed7be2562836ad86410c8e67fd621327",
        build=texts.build,
    ),
)
CORPORA = {corpus.name: corpus for corpus in _CORPORA}


def find(name: str) -> Corpus:
    """The corpus of this name."""
    if name.lower() not in CORPORA:
        raise InputError(f'corpus "{name}" cannot be downloaded. Use {", ".join(CORPORA)}.')
    return CORPORA[name.lower()]
