"""The public corpora: what they are, whose they are, and where their files lie on GitHub."""

from dataclasses import dataclass

from subevent_core.errors import InputError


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


@dataclass(frozen=True)
class Corpus:
    """A corpus that can be downloaded.

    Attributes:
        files: A pattern for the paths, in the corpus's folder, that `checksum` covers.
        checksum: See `downloads.checksum`. GitHub's archives change; the files in them do not.
        unchecked: Treebank files whose checksum is not known. They must be valid CoNLL-U.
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


def _treebank(name: str, code: str, commit: str, *more: str) -> Source:
    files = ["LICENSE.txt", *(f"{code}-ud-{split}.conllu" for split in ("dev", "test", *more))]
    return Source(f"UniversalDependencies/UD_{name}", commit, {f: f"UD_{name}/{f}" for f in files})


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
        (Source("tommasoc80/EventStoryLine", "46edefe", {"ECB+_LREC2014/": ""}),),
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
                "f266ddc1",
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
        (
            _treebank("Danish-DDT", "da_ddt", "85faf86dc3"),
            _treebank("Dutch-Alpino", "nl_alpino", "95e374a608"),
            _treebank("Dutch-LassySmall", "nl_lassysmall", "7880e0bc4c"),
            _treebank("English-EWT", "en_ewt", "15d613d844", "train"),
            _treebank("Spanish-GSD", "es_gsd", "57c0456446"),
            _treebank("Turkish-BOUN", "tr_boun", "f828b02872"),
            _treebank("Turkish-IMST", "tr_imst", "bcd48daa99", "train"),
            _treebank("Urdu-UDTB", "ur_udtb", "ed8da673c3"),
        ),
        r"UD_[\w-]+/(\w+-ud-(dev|test)|tr_imst-ud-train)\.conllu",
        "96ba91bbbfecb6c01ff0704e7b75f2daae4c662bc48d1eb86ebd12155c334efc",
        ("UD_English-EWT/en_ewt-ud-train.conllu",),
    ),
)
CORPORA = {corpus.name: corpus for corpus in _CORPORA}


def find(name: str) -> Corpus:
    """The corpus of this name."""
    if name.lower() not in CORPORA:
        raise InputError(f'corpus "{name}" cannot be downloaded. Use {", ".join(CORPORA)}.')
    return CORPORA[name.lower()]
