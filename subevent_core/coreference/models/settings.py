"""The settings of a coreference model, as recipes and model files hold them."""

from typing import Annotated, Literal

from msgspec import Meta, field

from subevent_core.nn.heads import Config

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MINILM_LAYERS = 8, 12
Setup = Literal["type", "pipeline", "joint"]
_Temperature = Annotated[float, Meta(ge=0.1, le=10)]
_Layers = Annotated[tuple[Annotated[int, Meta(ge=1)], ...], Meta(min_length=1)]


class PairConfig(Config, frozen=True, kw_only=True):
    """Which model, and how much of its encoder is trained.

    Attributes:
        kind: `cross` reads both mentions at once, as in the paper. `bi` reads each mention once
            and compares the vectors. `svm` has only features. `vote` and `weighted` are ensembles.
        setup: `type` tells identity from part-whole. `pipeline` first decides whether a pair
            corefers at all. `joint` has three classes.
        encoder: A cross-encoder's, by its name on the hub or its folder.
        top_layers: How many of the encoder's last layers are trained. 0 is the whole encoder.
        rank: Train low-rank adapters of this rank in place of those layers' weights.
        encoders: The layers that a bi-encoder reads from each frozen encoder.
        widths: Of each of those layers. Training fills this in.
        traits: How many numbers a bi-encoder learns about a mention that is read alone.
        hidden: The width of the layer in which it compares two mentions.
        context: Read the sentence around each mention, where it is given.
        temperatures: What scores are divided by, without contexts and with them, so that a label
            is right as often as its probability says. Training fills this in.
        cluster_threshold: Not read, and neither is `article_threshold`. Stored models hold both.
        link_threshold: The mean part-whole probability at which two events are linked if no
            article mentions both.
        members: An ensemble's models. Training fills this in.
    """

    kind: Literal["cross", "bi", "svm", "vote", "weighted"] = "cross"
    setup: Setup = "joint"
    encoder: str = MINILM
    top_layers: Annotated[int, Meta(ge=0)] = 0
    rank: Annotated[int, Meta(ge=0)] = 0
    encoders: Annotated[dict[str, _Layers], Meta(min_length=1)] = field(
        default_factory=lambda: {MINILM: MINILM_LAYERS}
    )
    widths: tuple[Annotated[int, Meta(ge=1, le=16_384)], ...] = ()
    traits: Annotated[int, Meta(ge=1, le=4096)] = 32
    hidden: Annotated[int, Meta(ge=1, le=4096)] = 96
    context: bool = False
    temperatures: tuple[_Temperature, _Temperature] = (1.0, 1.0)
    cluster_threshold: Annotated[float, Meta(gt=0, lt=1)] = 0.5
    link_threshold: Annotated[float, Meta(ge=0.5, lt=1)] = 0.5
    article_threshold: Annotated[float, Meta(ge=-1, le=1)] = -1.0
    members: tuple["PairConfig", ...] = ()
