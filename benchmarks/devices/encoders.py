"""Encoders with the shapes of the real ones and random weights, so that nothing is downloaded."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

from subevent_core.encoder import similarity

#: The name of an encoder that is small enough to train.
TINY = "stand-in/tiny"
_SPECIAL = {
    "cls_token": "<s>",
    "pad_token": "<pad>",
    "sep_token": "</s>",
    "unk_token": "<unk>",
    "mask_token": "<mask>",
}
_VOCABULARY = 4000
#: By name: the kind of model, its layers, its width and its heads of attention.
_SHAPES = {
    "FacebookAI/xlm-roberta-base": ("xlm-roberta", 12, 768, 12),
    "FacebookAI/roberta-base": ("roberta", 12, 768, 12),
    "facebook/bart-large-mnli": ("bart", 12, 1024, 16),
    similarity.DEFAULT: ("bert", 12, 384, 12),
    TINY: ("bert", 2, 32, 2),
}


def build(root: Path, texts: Iterable[str], *, thin: bool) -> None:
    """Write each encoder under its name in `root`. From there, the shipped heads find it.

    Args:
        thin: Give the layers almost no feed-forward part, which is most of their work.
    """
    tokenizer = Tokenizer(models.BPE(unk_token="<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    special = list(_SPECIAL.values())
    trainer = trainers.BpeTrainer(
        vocab_size=_VOCABULARY, special_tokens=special, show_progress=False
    )
    tokenizer.train_from_iterator(texts, trainer)
    tokenizer.post_processor = processors.BertProcessing(("</s>", 2), ("<s>", 0))
    torch.manual_seed(0)
    for name, (kind, layers, width, heads) in _SHAPES.items():
        inner = 8 if thin else 4 * width
        sizes: dict[str, Any] = {"intermediate_size": inner, "max_position_embeddings": 514}
        if kind == "bart":
            sizes = {"encoder_ffn_dim": inner, "decoder_layers": 0}
        config = AutoConfig.for_model(
            kind,
            vocab_size=_VOCABULARY,
            num_hidden_layers=layers,
            hidden_size=width,
            num_attention_heads=heads,
            attention_probs_dropout_prob=0.0,
            pad_token_id=special.index("<pad>"),
            **sizes,
        )
        AutoModel.from_config(config, dtype=torch.bfloat16).save_pretrained(root / name)
        PreTrainedTokenizerFast(tokenizer_object=tokenizer, **_SPECIAL).save_pretrained(root / name)
