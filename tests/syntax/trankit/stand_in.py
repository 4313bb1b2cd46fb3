"""Speaks the worker's protocol without Trankit: a word hangs from the next and is its own label.

Sentences are cut into parts of five words.
Some words are orders, and a model whose checkpoint reads "damaged" is refused.
"""

import json
import os
import signal
import sys
from pathlib import Path


def chain(words):
    if "cycle" in words:
        return [[2, "dep"], [1, "dep"]] + [[0, "root"]] * (len(words) - 2)
    return [[(place + 1) % (len(words) + 1), word] for place, word in enumerate(words, 1)]


for line in sys.stdin:
    request = json.loads(line)
    for sentence in request["sentences"]:
        sentence[:] = [str(os.getpid()) if word == "pid" else word for word in sentence]
    words = [word for sentence in request["sentences"] for word in sentence]
    if "crash" in words:
        sys.exit("Out of luck.")
    if "kill" in words:
        os.kill(os.getpid(), signal.SIGKILL)
    if "interrupt" in words:
        os.kill(os.getppid(), signal.SIGINT)
    [checkpoint] = Path(request["cache"]).glob(f"*/{request['language']}/*.tagger.mdl")
    if checkpoint.read_text() == "damaged":
        reply = {"error": "bad\nweights"}
    else:
        sentences = [
            [sentence[start : start + 5] for start in range(0, len(sentence), 5)]
            for sentence in request["sentences"]
        ]
        reply = {"sentences": [list(map(chain, parts)) for parts in sentences]}
    print(json.dumps(reply), flush=True)
