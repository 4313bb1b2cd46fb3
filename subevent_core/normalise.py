"""The form of a text that models see: typographic variants folded, invisible characters gone."""

import unicodedata

import regex

_INVISIBLE = r"\p{Default_Ignorable_Code_Point}\p{Cf}\x00-\x08\x0e-\x1f\x7f"
_DROP = regex.compile(f"[{_INVISIBLE}]")
_CLUSTER = regex.compile(rf"\r\n|[^{_INVISIBLE}](?:[{_INVISIBLE}]*\p{{M}})*")
_VARIANTS = {
    "'": "\u2018\u2019\u201a\u201b\u2032\u02bc\u00b4`",
    '"': "\u201c\u201d\u201e\u201f\u00ab\u00bb\u2033",
    "-": "\u2010\u2011\u2012\u2212",
    "\u2013": "\u2014\u2015",
    "\n": "\r\x0b\x85\u2028",
    "\n\n": "\x0c\u2029",
    "\ufffd": "".join(map(chr, range(0xD800, 0xE000))),
}
_FOLD = {ord(variant): plain for plain, variants in _VARIANTS.items() for variant in variants}


def normalise(text: str) -> str:
    """Fold quotes, dashes, line ends and compatibility characters, and drop invisible ones."""
    visible = _DROP.sub("", text).replace("\r\n", "\n")
    return unicodedata.normalize("NFKC", visible.translate(_FOLD))


def normalise_with_spans(text: str) -> tuple[str, list[tuple[int, int]]]:
    """The normalised text and, for each of its characters, the span of `text` it came from."""
    forms: dict[str, str] = {}
    parts, spans = [], []
    for match in _CLUSTER.finditer(text):
        if (cluster := match[0]) not in forms:
            forms[cluster] = normalise(cluster)
        parts.append(forms[cluster])
        spans += [match.span()] * len(forms[cluster])
    return "".join(parts), spans
