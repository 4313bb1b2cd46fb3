"""The words for months, weekdays and ordinals, in order. A slash separates forms of one word."""

from functools import cache

import regex

_WORDS = {
    "en": {
        "month": "January/Jan February/Feb March April/Apr May June July August/Aug "
        "September/Sept/Sep October/Oct November/Nov December/Dec",
        "weekday": "monday tuesday wednesday thursday friday saturday sunday",
        "ordinal": "first second third fourth fifth sixth seventh eighth ninth tenth",
    },
    "nl": {
        "month": "januari februari maart april mei juni juli augustus september oktober november "
        "december",
        "weekday": "maandag* dinsdag* woensdag* donderdag* vrijdag* zaterdag* zondag*",
        "ordinal": "eerste tweede derde vierde vijfde zesde zevende achtste negende tiende",
    },
    "da": {
        "month": "januar februar marts april maj juni juli august september oktober november "
        "december",
        "weekday": "mandag* tirsdag* onsdag* torsdag* fredag* lørdag* søndag*",
        "ordinal": "første anden/andet tredje fjerde femte sjette syvende ottende niende tiende",
    },
    "es": {
        "month": "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre "
        "diciembre",
        "weekday": "lunes martes miércoles jueves viernes sábado domingo",
        "ordinal": "primer* segund[oa] tercer* cuart[oa] quint[oa] sext[oa] séptim[oa] octav[oa] "
        "noven[oa] décim[oa]",
    },
    "tr": {
        "month": "ocak* şubat* mart/mart[t']* nisan* mayıs* haziran* temmuz* ağustos* eylül* ekim* "
        "kasım* aralık*",
        "weekday": "pazartesi* salı/salı[y']* çarşamba* perşembe* cuma/cuma[y']* cumartesi* "
        "pazar/pazar'*",
        "ordinal": "ilk/birinci* [iİ]kinci* üçüncü* dördüncü* beşinci* altıncı* yedinci* "
        "sekizinci* dokuzuncu* onuncu*",
    },
    "ur": {
        "month": "جنوری فروری مارچ اپریل مئی جون جولائی اگست ستمبر اکتوبر نومبر دسمبر",
        "weekday": "پیر/سوموار منگل بدھ جمعرات جمع[ہے] ہفتہ/سنیچر اتوار",
        "ordinal": "پہل[ای]/اول دوسر[ایے]/دوم تیسر[ایے]/سوم چوتھ[ایے] پانچو[ای]ں چھٹ[ایے] "
        "ساتو[ای]ں آٹھو[ای]ں نو[ای]ں دسو[ای]ں",
    },
}


def meaning(word: str, language: str | None) -> tuple[str, int] | None:
    """Whether a word is a month, weekday or ordinal, and its number from 1."""
    match = _pattern(language).fullmatch(word) if language in _WORDS else None
    if not match or not match.lastgroup:
        return None
    kind, number = match.lastgroup.split("_")
    # In English, "may" and "march" are months only with a capital.
    return None if (language, kind) == ("en", "month") and word.islower() else (kind, int(number))


@cache
def _pattern(language: str) -> regex.Pattern[str]:
    groups = (
        rf"(?P<{kind}_{number}>(?:{forms.replace('/', '|').replace('*', '.*')})\.?)"
        for kind, words in _WORDS[language].items()
        for number, forms in enumerate(words.split(), 1)
    )
    return regex.compile("|".join(groups), regex.IGNORECASE)
