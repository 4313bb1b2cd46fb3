"""The few words of each language that a description needs to know, as patterns in lower case."""

from functools import lru_cache

import regex

# A cue's patterns are separated by spaces, and * stands for any letters.
_CUES = {
    "en": {
        "article": "the a an",
        "of": "of",
        "between": "between",
        "relative": "who whom which that where when whose",
        "not": "not n't n’t never no neither nor none nobody nothing without cannot *n't",
        "future": "will 'll shall wo won't",
        "modal": "would 'd could may might should must can",
        "if": "if unless whether",
        "purpose": "to",
        "infinitive": "to",
        "particle": "up down out off away back over apart aside ahead home",
        "plan": "plan plans planned planning want* expect* hope* hoping intend* aim* promis* vow* "
        "pledg* threaten* propos* schedul* set due going agree* prepar* urge* ask* seek* sought "
        "need* upcoming",
        "maybe": "try tries tried trying attempt* likely possibl* potential*",
        "fail": "fail* refus* declin* unable",
        "stop": "cancel* prevent* avert* avoid* deny denie* denying foil* thwart*",
    },
    "nl": {
        "article": "de het een",
        "of": "van",
        "between": "tussen",
        "relative": "die dat wie wat welke waar*",
        "not": "niet geen nooit niemand niets noch zonder nergens",
        "future": "zal zullen zult",
        "modal": "zou zouden kan kunnen moet moeten mag mogen",
        "if": "indien tenzij mits",
        "purpose": "om",
        "infinitive": "om te",
        "particle": "weg terug binnen omhoog omlaag verder",
        "plan": "wil wilt willen wilde* hoop* hopen verwacht* beloof* dreig* gepland* plan gaat "
        "gaan komende aanstaande",
        "maybe": "probeer* proberen tracht* mogelijk* misschien eventue*",
        "fail": "weiger* verzuim*",
        "stop": "annuleer* geannuleerd afgelast voorkom* voorkwam* verijdel* ontken* verhinder*",
    },
    "da": {
        "article": "en et",
        "of": "af",
        "between": "mellem",
        "relative": "der som hvor hvilke*",
        "not": "ikke ingen intet aldrig hverken uden",
        "future": "vil skal",
        "modal": "ville kan bør må",
        "if": "hvis medmindre",
        "purpose": "for",
        "infinitive": "at",
        "particle": "op ned ud ind væk tilbage sammen frem hjem",
        "plan": "planl* ønske* håbe* forvent* ventes love* true* agte* kommende",
        "maybe": "forsøg* prøve* måske mulig*",
        "fail": "nægte* undlod undlade*",
        "stop": "aflys* forhindre* afværge* undgå* undgik benægte*",
    },
    "es": {
        "of": "de del",
        "between": "entre",
        "relative": "que quien quienes cual cuales donde cuy[oa]*",
        "not": "no nunca jamás ni ningún ningun[oa] nadie nada sin tampoco",
        "future": "*[aeidb]rá *[aeidb]rán *[aeid]remos",
        "modal": "podría* debería* puede pueden debe deben habría* sería*",
        "if": "si",
        "purpose": "para",
        "infinitive": "para",
        "plan": "planea* quiere* quería* espera* promet* pretend* prevé* previst* amenaz* va van "
        "próxim*",
        "maybe": "intent* posible* quizá*",
        "fail": "negó negaron rehus*",
        "stop": "cancel* evit* impid* imped* frustr*",
    },
    "tr": {
        "not": "değil* yok* hiçbir *m[ae]d[ıi] *m[ae]d[ıi][ğkm]* *m[ae]d[ıi]l[ae]r *m[ae]m[ıi]ş* "
        "*m[ıiuü]yor* ..*m[ae]z *m[ae]y[ae]c[ae][kğ]* *m[ae]y[ae]n",
        "future": "(?!ancak)..*[ae]c[ae][kğ]*",
        "modal": "*[ae]bilir* ..*m[ae]l[ıi]",
        "if": "eğer",
        "plan": "planl* isti* iste[dm]* bekleni* hedefl*",
        "maybe": "olası muhtemel* belki",
        "stop": "önle[dnm]* engelle*",
    },
    "ur": {
        "relative": "جو جس جن جنہوں جسے",
        "not": "نہیں نہ مت بغیر",
        "future": "گا گی گے",
        "modal": "سکتا سکتی سکتے چاہیے چاہئے",
        "if": "اگر",
        "plan": "چاہتا چاہتی چاہتے متوقع آئندہ",
        "maybe": "ممکنہ شاید",
    },
}


@lru_cache(100_000)
def cues(word: str, language: str | None) -> frozenset[str]:
    """The kinds of cue that a word in lower case can be."""
    return frozenset(kind for kind, cue in _patterns(language).items() if cue.fullmatch(word))


@lru_cache
def _patterns(language: str | None) -> dict[str, regex.Pattern[str]]:
    return {
        kind: regex.compile(words.replace(" ", "|").replace("*", ".*"))
        for kind, words in _CUES.get(language or "", {}).items()
    }
