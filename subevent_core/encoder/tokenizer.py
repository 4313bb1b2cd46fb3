"""Load an encoder's tokenizer."""

from pathlib import Path
from typing import Any

#: Transformers builds this vocabulary twice, which takes over a second. At the pinned commit, its
#: file gives the same pieces when it is read as it is, but does not name the special tokens.
_READ_AS_IT_IS = {
    "FacebookAI/xlm-roberta-base": {
        "bos_token": "<s>",
        "cls_token": "<s>",
        "eos_token": "</s>",
        "sep_token": "</s>",
        "unk_token": "<unk>",
        "pad_token": "<pad>",
        "mask_token": "<mask>",
    }
}


def load_tokenizer(name: str, folder: Path) -> Any:
    """The tokenizer of the model `name`, whose files are in `folder`."""
    import transformers

    if special := _READ_AS_IT_IS.get(name):
        file = str(folder / "tokenizer.json")
        return transformers.PreTrainedTokenizerFast(tokenizer_file=file, **special)
    return transformers.AutoTokenizer.from_pretrained(
        folder, add_prefix_space=True, trust_remote_code=False
    )
