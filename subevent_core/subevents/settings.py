"""How a pair's graph is chosen: the default, the paper's equations, and their ablations."""

from typing import Annotated, Literal

from msgspec import Meta

from subevent_core.nn.heads import Config


class Pruning(Config, frozen=True, kw_only=True):
    """The settings of the transport problem and of the graph that comes from it.

    Attributes:
        keep: Which words join the path: those aligned by `transport`, none (`path`), all
            (`tree`), or as many as transport keeps, chosen at `random` or `nearest` in the tree.
        equations: `default` puts syntax in the cost and fixes NIL's mass. `paper` takes masses
            from tree distances and costs from raw vectors, as printed. `learned` takes the cost
            and each pair's NIL mass from how likely each word is to decide the pair.
        anchors: What words align to: the whole `path`, or the two `events` alone.
        syntax: Whether tree distances take part.
        semantics: Whether word vectors take part.
        nil_mass: NIL's share of the mass, under the default equations. Under the learned ones,
            0.8 leaves each pair's own mass as it is, and 0.6 doubles the mass that is kept.
        step_cost: The cost of each tree step to the nearer event, under the default equations.
        context: Candidates lie within this many sentences of an event.
    """

    keep: Literal["transport", "path", "tree", "random", "nearest"] = "transport"
    equations: Literal["default", "paper", "learned"] = "default"
    anchors: Literal["path", "events"] = "path"
    syntax: bool = True
    semantics: bool = True
    regularisation: Annotated[float, Meta(ge=0.005, le=10)] = 0.03
    nil_mass: Annotated[float, Meta(ge=0.01, le=0.99)] = 0.8
    step_cost: Annotated[float, Meta(ge=0, le=1)] = 0.05
    context: Annotated[int, Meta(ge=0)] = 1


#: Reaches past the end of any document.
EVERY_SENTENCE = 1_000_000
PRESETS = {
    "default": Pruning(),
    "paper": Pruning(equations="paper", regularisation=0.5, context=EVERY_SENTENCE),
    "path": Pruning(keep="path"),
    "tree": Pruning(keep="tree", context=EVERY_SENTENCE),
}
