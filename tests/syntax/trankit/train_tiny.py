"""Train a Trankit tagger on made-up sentences, in the working folder, with Trankit's packages.

Trankit takes its encoder from ./xlm-roberta-base. Unless that exists, a tiny random one is made.
"""

import os
import sys
from itertools import product
from pathlib import Path

os.environ["HF_HUB_OFFLINE"] = "1"
sys.modules.update(dict.fromkeys(["accelerate", "kernels", "peft", "sklearn"]))

# ruff: noqa: E402
import sentencepiece
import torch
import trankit
from transformers import XLMRobertaConfig, XLMRobertaModel, XLMRobertaTokenizer

PATTERNS = [
    (
        "During the {event} , {who} {did} the harbour .",
        [3, 3, 6, 3, 6, 0, 8, 6, 6],
        "case det obl punct nsubj root det obj punct",
    ),
    ("{who} {did} the {event} .", [2, 0, 4, 2, 2], "nsubj root det obj punct"),
    ("The {event} was {did} .", [2, 4, 4, 0, 4], "det nsubj:pass aux:pass root punct"),
]
FILLERS = list(product(["storm", "raid"], ["waves", "troops"], ["flooded", "stopped"]))


def treebank(name, fillers):
    lines = []
    for (event, who, did), (pattern, heads, labels) in product(fillers, PATTERNS):
        words = pattern.format(event=event, who=who, did=did).split()
        for number, (word, head, label) in enumerate(
            zip(words, heads, labels.split(), strict=True)
        ):
            lines.append(f"{number + 1}\t{word}\t{word}\tX\t_\t_\t{head}\t{label}\t_\t_")
        lines.append("")
    Path(name).write_text("\n".join(lines) + "\n")
    return lines


lines = treebank("train.conllu", FILLERS[1:])
treebank("dev.conllu", FILLERS[:1])
if not (encoder := Path("xlm-roberta-base")).exists():
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(line.split("\t")[1] for line in lines if line),
        model_prefix="pieces",
        model_type="bpe",
        vocab_size=80,
        minloglevel=2,
    )
    tokenizer = XLMRobertaTokenizer("pieces.model")
    tokenizer.save_pretrained(encoder)
    torch.manual_seed(0)
    config = XLMRobertaConfig(
        vocab_size=len(tokenizer),
        num_hidden_layers=1,
        intermediate_size=32,
        max_position_embeddings=514,
    )
    XLMRobertaModel(config).save_pretrained(encoder)

trankit.TPipeline(
    {
        "task": "posdep",
        "save_dir": "trained",
        "train_conllu_fpath": "train.conllu",
        "dev_conllu_fpath": "dev.conllu",
        "max_epoch": 12,
        "batch_size": 7,
        "gpu": False,
    }
).train()
