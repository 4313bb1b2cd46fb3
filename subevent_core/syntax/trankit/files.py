"""Where Trankit's packages and languages lie. A folder that exists is complete."""

import sys
import zlib
from pathlib import Path

from subevent_core import paths
from subevent_core.errors import ModelError

VERSION = "1.1.2"
#: What Trankit needs and this program lacks, or has in a version that is too new for it.
#: PyTorch, NumPy and the small libraries are shared, which saves gigabytes.
REQUIREMENTS = (
    f"trankit=={VERSION}",
    "adapters==1.1.1",
    "huggingface-hub==0.36.2",
    "langid==1.1.6",
    "sentencepiece==0.2.3",
    "tokenizers==0.21.4",
    "transformers==4.48.3",
)
MODEL_VERSION = "v1.0.0"
EMBEDDING = "xlm-roberta-base"
ENCODER = f"FacebookAI/{EMBEDDING}"
SETUP = "subevent trankit setup"
#: Trankit's name for each language's default model. Detection may call Bokmål "no".
NAMES = dict(
    entry.split(":")
    for entry in (
        "af:afrikaans ar:arabic be:belarusian bg:bulgarian ca:catalan cs:czech da:danish "
        "de:german el:greek en:english es:spanish et:estonian eu:basque fa:persian fi:finnish "
        "fr:french ga:irish gl:galician he:hebrew hi:hindi hr:croatian hu:hungarian hy:armenian "
        "id:indonesian it:italian ja:japanese kk:kazakh ko:korean ku:kurmanji la:latin "
        "lt:lithuanian lv:latvian mr:marathi nb:norwegian-bokmaal nl:dutch nn:norwegian-nynorsk "
        "no:norwegian-bokmaal pl:polish pt:portuguese ro:romanian ru:russian sk:slovak "
        "sl:slovenian sr:serbian sv:swedish ta:tamil te:telugu tr:turkish ug:uyghur "
        "uk:ukrainian ur:urdu vi:vietnamese zh:chinese"
    ).split()
)


def root() -> Path:
    """The folder that holds all of Trankit. Deleting it removes Trankit."""
    return paths.home().absolute() / "trankit"


def packages() -> Path:
    """The folder of `REQUIREMENTS`. Other pins, or another Python, get another folder."""
    pins = zlib.crc32(" ".join(REQUIREMENTS).encode())
    return root() / f"packages-{sys.implementation.cache_tag}-{pins:08x}"


def cache() -> Path:
    """The folder of the languages, laid out as Trankit's own `cache_dir`."""
    return root() / MODEL_VERSION


def name(language: str) -> str:
    """Trankit's name for the language with this code."""
    if language not in NAMES:
        raise ModelError(
            f'Trankit has no model for the language "{language}". If that is the wrong language, '
            "name the right one. `subevent trankit status` lists those it has."
        )
    return NAMES[language]


def folder(language: str, within: Path) -> Path:
    """The folder of one language in a cache."""
    return within / EMBEDDING / name(language)


def languages() -> list[str]:
    """The codes of the languages that are set up."""
    return [language for language in NAMES if folder(language, cache()).is_dir()]
