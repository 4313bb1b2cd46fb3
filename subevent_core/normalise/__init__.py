"""The form of a text that models see: typographic variants folded, invisible characters gone."""

import html
import unicodedata
from html.entities import html5

import regex

# U+0640 is the tatweel, which only stretches a word in Arabic script.
_INVISIBLE = r"\p{Default_Ignorable_Code_Point}\p{Cf}\x00-\x08\x0e-\x1f\x7f\u0640"
_DROP = regex.compile(f"[{_INVISIBLE}]")
#: A character with its accents.
CLUSTER = regex.compile(rf"\r\n|[^{_INVISIBLE}](?:[{_INVISIBLE}]*+\p{{M}})*+")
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

#: An HTML entity, which a careless program may have escaped again.
ENTITY = regex.compile(r"&(?:amp;){0,2}(#\d{1,7}|#[xX]\p{AHex}{1,6}|[A-Za-z]\w{1,30});")
_LINE_END = r"[^\S\r\n\u2028]*+[\r\n\u2028]\s*+"
#: What a typesetter put into a word to break it over two lines. The hyphen of "Noord-Holland" or
#: "12-year" belongs to the word, so there it is only the line end.
WORD_BREAK = regex.compile(
    rf"""
      \u00ad{_LINE_END}(?=\p{{L}})
    | (?<=\p{{L}}\p{{M}}*)[-\u2010\u00ac]{_LINE_END}(?=\p{{Ll}})
    | (?<=\p{{Lu}}\p{{M}}*)[-\u2010\u00ac]{_LINE_END}(?=\p{{Lu}}{{2}})
    | (?<=\w[-\u2010])[ ]*+\r?\n[ ]*+(?=\w)
    """,
    regex.VERBOSE,
)
_MARKUP_IN_WORD = regex.compile(
    r"(?<=[\w'-])(?:</?\w[^<>]*+>|\]\([^()\s]*+\)|[*`\[\]])++(?=[\w'\u2019-])"
)


def normalise(text: str) -> str:
    """A word or phrase as models see it: whole and folded."""
    return fold(whole(text))


def whole(text: str) -> str:
    """A word or phrase as it would be typed, for a label: unbroken, without markup inside it."""
    if text.isalnum():
        return text
    return str(WORD_BREAK.sub("", ENTITY.sub(unescaped, _MARKUP_IN_WORD.sub("", text))))


def fold(text: str) -> str:
    """Fold quotes, dashes, line ends and compatibility characters, and drop invisible ones."""
    visible = _DROP.sub("", text).replace("\r\n", "\n")
    return unicodedata.normalize("NFKC", visible.translate(_FOLD))


def unescaped(entity: regex.Match[str]) -> str:
    """The character that a match of `ENTITY` stands for. An unknown name stays as it is."""
    name = f"{entity[1]};"
    if name.startswith("#"):
        return html.unescape(f"&{name}")
    return html5.get(name) or html5.get(name.capitalize()) or entity[0].replace("amp;", "")
