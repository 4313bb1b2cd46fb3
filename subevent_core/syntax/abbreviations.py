"""Abbreviations that keep their full stop, in lower case. Dotted ones (U.S., o.a.) need no list."""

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
