"""Word vectors and attention, from tiny encoders of several families built on the spot."""

import json

import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import save_file
from tokenizers import Tokenizer, models, pre_tokenizers

from subevent_core.document import Word
from subevent_core.encoder.attention import AttentionEncoder
from subevent_core.encoder.hub import fetch
from subevent_core.encoder.words import WordEncoder
from subevent_core.errors import ModelError
from subevent_core.formats import corpora
from subevent_core.subevents.model import RelationConfig, RelationHead
from subevent_core.training.relations.tuning import Tuned

SIZES = {"hidden_size": 16, "num_attention_heads": 2, "num_hidden_layers": 3, "vocab_size": 260}
IDS = {"bos_token_id": 0, "eos_token_id": 1, "pad_token_id": 2}
BOTH = {"cls_token": "<s>", "sep_token": "</s>"}
#: Each family's further settings, and the special tokens that it has.
FAMILIES = {
    "bert": ({"intermediate_size": 16, "max_position_embeddings": 42}, BOTH),
    "roberta": ({"intermediate_size": 16, "max_position_embeddings": 44}, BOTH),
    "bart": ({"encoder_ffn_dim": 16, "decoder_layers": 1, "decoder_attention_heads": 2}, BOTH),
    "modernbert": ({"intermediate_size": 16, "cls_token_id": 0, "sep_token_id": 1}, BOTH),
    "t5": ({"d_ff": 16, "d_kv": 8}, {"eos_token": "</s>"}),
    "gpt2": ({}, {"bos_token": "<s>", "eos_token": "</s>"}),
}
CPU = {"device": torch.device("cpu"), "dtype": torch.float32}


def built(family, folder):
    """An untrained model, with a tokenizer that makes a piece of each byte."""
    settings, special = FAMILIES[family]
    pieces = ["<s>", "</s>", "<pad>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    tokenizer = Tokenizer(models.BPE({piece: n for n, piece in enumerate(pieces)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    wrapped = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special)
    wrapped.save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, **SIZES, **IDS, **settings)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module", params=FAMILIES)
def folder(request, tmp_path_factory):
    return built(request.param, tmp_path_factory.mktemp(request.param))


@pytest.fixture(scope="module")
def short(tmp_path_factory):
    """Its windows hold 40 pieces."""
    return AttentionEncoder(built("bert", tmp_path_factory.mktemp("short")), depth=3, **CPU)


def words(*sentences):
    return [
        Word(text, 0, len(text), number)
        for number, sentence in enumerate(sentences)
        for text in sentence.split()
    ]


TEXT = words("A storm hit", "Trees fell")


def test_every_word_is_read_after_a_space(folder):
    encoder = WordEncoder(folder, depth=1, **CPU)
    [pieces] = encoder.pieces(words("hit"))
    assert encoder.tokenizer.convert_ids_to_tokens(pieces) == list("Ġhit")


def test_a_layer_is_the_same_however_many_layers_run(folder):
    low, high = (WordEncoder(folder, depth=depth, **CPU)(TEXT, [2])[2] for depth in (2, 3))
    assert low.shape == (len(TEXT), 16)
    assert torch.equal(low, high)


def test_reading_attention_leaves_the_vectors_alone(folder):
    plain = WordEncoder(folder, depth=2, **CPU)(TEXT, [1, 2])
    vectors, attention = AttentionEncoder(folder, depth=3, **CPU).attend(TEXT, [1, 2], [1, 4])
    assert torch.allclose(vectors, torch.cat([plain[1], plain[2]], dim=1), atol=1e-5)
    assert attention.between(torch.tensor([[0, 1]])).shape == (1, 2 * 2 * 2)


def test_texts_that_share_a_pass_read_as_they_do_alone(folder):
    encoder = AttentionEncoder(folder, depth=2, **CPU)
    texts, events = [TEXT, words("It sank"), TEXT, words("Rain")], [[1, 4], [1], [2, 1], []]
    together = encoder.attend_many(texts, [2], events)
    for text, own, (vectors, attention) in zip(texts, events, together, strict=True):
        alone = encoder.attend(text, [2], own)
        assert torch.allclose(vectors, alone[0], atol=1e-5)
        assert torch.allclose(attention.cells, alone[1].cells, atol=1e-4)


def test_attention_that_has_no_room_is_computed_again(folder):
    encoder = AttentionEncoder(folder, depth=2, **CPU)
    encoder.window = 8
    text, events = words("Then it fell and it sank and it burned " * 3), [0, 1, 9, 10, 19, 20, 25]
    pairs = torch.combinations(torch.arange(len(events)))
    [(_, whole)], [(_, partly)] = (
        encoder.attend_many([text], [2], [events], room=room) for room in (1e9, 0)
    )
    assert len(partly.cells) < len(whole.cells)
    held = []
    encoder.model.register_forward_hook(lambda _, __, output: held.extend(output.attentions))
    assert torch.allclose(partly.between(pairs), whole.between(pairs), atol=1e-5)
    assert held
    assert all(layer.shape[1:].numel() <= 4 for layer in held)  # Events, and not all pieces.


def test_a_hidden_word_does_not_reach_the_encoder():
    encoder = WordEncoder("FacebookAI/xlm-roberta-base", depth=1, **CPU)
    texts = [words("It fell before noon"), words("It fell after noon")]
    seen, hidden = (encoder.many(texts, [1], masked) for masked in ((), [{2}, {2}]))
    assert not torch.allclose(seen[0][1], seen[1][1])
    assert torch.equal(hidden[0][1], hidden[1][1])


def test_a_window_that_is_quite_full_fits_the_encoder(folder):
    encoder = AttentionEncoder(folder, depth=1, **CPU)
    vectors, _ = encoder.attend(words("a" * (encoder.window - 1)), [1], [0])
    assert vectors.isfinite().all()


@pytest.mark.parametrize("rank", [None, 2])
def test_a_tuned_encoder_is_saved_as_it_reads(folder, rank, tmp_path):
    tuned = Tuned(RelationHead(RelationConfig(encoders={folder: (2,)}, width=16)), rank=rank).eval()
    [reader] = tuned._readers.values()
    with torch.no_grad():
        for weight in tuned.parameters():
            weight += 0.1 * weight.requires_grad * torch.randn_like(weight)
    before = reader(TEXT, [2])[2]
    [saved] = tuned.save(tmp_path / "head")
    assert torch.allclose(WordEncoder(saved, depth=2, **CPU)(TEXT, [2])[2], before, atol=1e-3)
    assert not torch.allclose(WordEncoder(folder, depth=2, **CPU)(TEXT, [2])[2], before, atol=1e-3)


def test_a_head_of_format_1_opens_only_on_an_encoder_that_reads_as_it_did(tmp_path):
    def stored(encoder):
        head = RelationHead(RelationConfig(encoders={encoder: (2,)}, width=16))
        config = json.dumps({"encoders": {encoder: [2]}, "width": 16})
        save_file(head.state_dict(), tmp_path / "old", {"format": "1", "config": config})
        return tmp_path / "old"

    head = RelationHead.load(stored("FacebookAI/roberta-base"))
    assert head.config.encoders == {"FacebookAI/roberta-base": (2,)}
    with pytest.raises(ModelError, match="Train it again"):
        RelationHead.load(stored("answerdotai/ModernBERT-base"))


sentences = st.lists(st.text("abc", min_size=1, max_size=3), min_size=4, max_size=9).map(" ".join)


@given(st.lists(sentences, min_size=1, max_size=4), st.data())
@torch.no_grad()
def test_attention_agrees_with_a_sum_over_pieces(short, texts, data):
    text = words(*texts)
    events = data.draw(st.lists(st.integers(0, len(text) - 1), min_size=2, max_size=5))
    windows = list(short.read([text], output_attentions=True))
    home = {word: window for window in windows for word in window.words.tolist()}

    def weight(source, target):
        if home[source] is not home[target]:
            return torch.zeros(6)
        rows, columns = ((home[source].words == w).nonzero()[:, 0] + 1 for w in (source, target))
        heads = torch.cat(home[source].output.attentions, dim=1)[home[source].row]
        return (100 * heads[:, rows][:, :, columns].sum(2).mean(1)).log1p()

    pairs = torch.combinations(torch.arange(len(events)))
    expected = [
        torch.cat([weight(events[a], events[b]), weight(events[b], events[a])]) for a, b in pairs
    ]
    found = short.attend(text, [3], events)[1].between(pairs)
    assert torch.allclose(found, torch.stack(expected), atol=1e-4)


def test_a_text_without_events_has_vectors(short):
    vectors, attention = short.attend(TEXT, [3], [])
    assert len(vectors) == len(TEXT)
    assert attention.between(torch.zeros(0, 2, dtype=torch.long)).shape == (0, 12)


def test_the_quickly_read_tokenizer_gives_the_pieces_of_the_usual_one(lens):
    from transformers import AutoTokenizer

    name = "FacebookAI/xlm-roberta-base"
    usual = AutoTokenizer.from_pretrained(fetch(name), add_prefix_space=True)
    quick = lens.encoders.get(name, 1, WordEncoder).tokenizer
    texts = [document.text for document in corpora.load("demo")]
    assert quick(texts, verbose=False) == usual(texts, verbose=False)
    assert set(quick.special_tokens_map.items()) == set(usual.special_tokens_map.items())
