"""How the time for a graph grows with the collection. It needs the corpus ecbplus."""

import time

import subevent_core
from subevent_core import paths
from subevent_core.coreference.resolver import Resolver
from subevent_core.document import Document
from subevent_core.formats import corpora


def tables() -> list[list[dict[str, str]]]:
    """Processor time from raw text, for collections that share no article."""
    if not (paths.corpora() / "ecbplus").is_dir():
        return []
    resolver, lens = Resolver(), subevent_core.load()
    resolver.graph(["De storm trok over het land."] * 2, lambda: lens)
    articles = [Document(own.id, own.text) for own in corpora.load("ecbplus:train")]
    rows = []
    for some in (articles[:50], articles[50:550]):
        start = time.process_time()
        graph = resolver.graph(some, lambda: lens)
        seconds = time.process_time() - start
        words = sum(len(article.text.split()) for article in some)
        counts = {"Articles": len(some), "Words": words, "Stories": len(graph.by_story())}
        rows.append({k: f"{v:,}" for k, v in counts.items()} | {"Processor s": f"{seconds:.1f}"})
    return [rows]
