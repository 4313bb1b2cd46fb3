import pytest
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from subevent_core.coreference.resolver import Resolver
from subevent_core.formats import pairs

EVENTS = ["storm", "brand", "feest", "staking", "proces", "race", "top", "overval", "oogst", "reis"]


@pytest.fixture(scope="session")
def resolver():
    return Resolver(device="cpu")


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The folder of an untrained three-layer BERT that knows the words of `table`."""
    import torch
    import transformers

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "de", "deel", "van", "iets", "anders", *EVENTS]
    tokenizer = Tokenizer(models.WordLevel({w: n for n, w in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    folder = tmp_path_factory.mktemp("tiny")
    fast = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]")
    fast.save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(words),
        hidden_size=32,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=32,
        initializer_range=0.2,
        hidden_dropout_prob=0,
        attention_probs_dropout_prob=0,
    )
    transformers.BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture
def table(tmp_path):
    """A pair table of ten topics whose labels follow from a word."""
    rows = [
        pairs.Pair(f"de {event}", other, label=label, whole=whole, topic=event)
        for event in EVENTS
        for other, label, whole in [
            (f"de {event}", "IDENTITY", None),
            (f"deel van de {event}", "PART-WHOLE", "a"),
            ("iets anders", "NONE", None),
        ]
    ]
    (path := tmp_path / "pairs.csv").write_text(pairs.write(rows), newline="")
    return path
