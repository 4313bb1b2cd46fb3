"""The words that tell whether a stop or a line end closes a sentence.

Abbreviations keep their full stop. Dotted ones (U.S., o.a.) need no list.
"""

_TITLES = "dr prof mr mrs ms st mt vs"
#: These lead up to a name, so a capital letter after them starts no sentence.
LEADING = {
    language: frozenset(f"{_TITLES} {words}".split())
    for language, words in {
        "": "",
        "en": "gen col lt sgt capt cpl maj adm cmdr det insp supt gov sen rep rev hon pres ft "
        "messrs e.g i.e",
        "nl": "dhr mevr mw drs ir ing ds bijv bv o.a o.m m.n i.p.v m.b.t t.o.v a.s resp zgn mgr",
        "da": "hr fru frk skt bl.a f.eks dvs ifm pga inkl ekskl hhv jf iflg",
        "es": "sr sra srta sres dra dña lic ing gral cnel av avda sta sto ee p.ej",
        "tr": "doç av sn op uzm yrd org alb bnb yzb hz örn bkz müh gen",
        "ur": "",
    }.items()
}
_MONTHS = "jan feb apr aug sep sept oct okt nov dec etc jr inc ltd co corp nr ca"
#: These may also end a sentence.
OTHER = {
    language: frozenset(f"{_MONTHS} {words}".split())
    for language, words in {
        "": "",
        "en": "mar jun jul sr bros dept ave blvd approx fig vol pp calif fla",
        "nl": "mrt jun jul enz blz mln mld jl ong max",
        "da": "kl kr mio mia osv mv pct evt tlf pr stk jun jul",
        "es": "ene abr dic núm pág art aprox ud uds uu cía",
        "tr": "vb vd cad sok mah no şti",
        "ur": "",
    }.items()
}
#: Languages that write an ordinal as a number and a full stop.
DOTTED_ORDINALS = frozenset({"da", "tr", "de", "nb", "nn", "fi", "cs", "hu", "pl"})
#: In Danish, a number before one of these is an ordinal, even if the word has a capital.
COUNTED = tuple(
    "verdenskrig regiment division bataljon brigade armé korps kompagni flåde eskadrille "
    "republik internationale mosebog januar februar marts april maj juni juli august september "
    "oktober november december".split()
)
#: In Danish, a number after one of these is an ordinal before a name.
BEFORE_ORDINALS = frozenset("den det under efter før i fra ved mod sin sit hans hendes".split())
#: Words that start a sentence when they have a capital.
OPENERS = frozenset(
    "The A An He She It They We I This That These But In On At De Het Een Hij Zij Ze Den Det "
    "Han Hun El La Los Las Un Una Bu".split()
)
#: No headline ends in one of these.
UNFINISHED = frozenset(
    ", the a an of in on at to by for from with and or that said de het een van op met voor door "
    "naar en i på til af fra med og el la los las del al y con por para ve ile".split()
)
