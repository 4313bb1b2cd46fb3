"""Encoders that learn: in full, in their top layers, or through low-rank adapters."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from subevent_core.encoder.hub import fetch
from subevent_core.encoder.texts import Pieces, TextEncoder
from subevent_core.errors import ModelError

#: The output of the frozen layers for each sequence of ids.
Memory = dict[tuple[int, ...], Tensor]
_MEMORY_BYTES = 4 * 2**30


def add_adapters(
    model: nn.Module, rank: int, part: nn.Module | None = None
) -> Callable[[], object]:
    """Freeze `model`, and give its linear layers, or those in `part` of it, low-rank adapters.

    Returns:
        A function that merges the adapters into the weights.
    """
    import peft  # Takes seconds, which frozen encoders need not pay.

    targets: str | list[str] = "all-linear"
    if part is not None:
        linear = {module for module in part.modules() if isinstance(module, nn.Linear)}
        targets = [name for name, module in model.named_modules() if module in linear]
    config = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=targets)
    return partial(peft.LoraModel(model, config, "default").merge_and_unload)


class Backbone(nn.Module):
    """Turns pairs of texts into the last layer's vector for [CLS].

    The last `top_layers` learn, or all if that is 0. With a `rank`, only their adapters do.

    Attributes:
        memory: Set it in training, so that each text passes through the frozen layers once.
            Texts beyond the first 4 GB pass through them every time.
    """

    def __init__(self, name: str, *, top_layers: int = 0, rank: int = 0) -> None:
        super().__init__()
        depth, cpu = _depth(name), torch.device("cpu")
        self._reader = TextEncoder(name, depth=depth, device=cpu, dtype=torch.float32)
        self.model = self._reader.model
        self.width: int = self.model.config.hidden_size
        self.memory: Memory | None = None
        self._room = _MEMORY_BYTES
        self._frozen = max(depth - top_layers, 0) if top_layers else 0
        if getattr(self.model, "pooler", None):
            self.model.pooler = None
        if top_layers or rank:
            self._train_only_the_top(name, depth, rank)

    def forward(self, firsts: Sequence[str], seconds: Sequence[str]) -> Tensor:
        """Shape (pairs, width)."""
        texts = self._reader.tokenise(firsts, seconds)
        if self.memory is None or not self._frozen:
            return torch.stack([states[0] for states in self._run(texts)])
        lower = self._lower(texts, self.memory)
        with self._only(slice(self._frozen, None)):
            return torch.stack([states[0] for states in self._run(texts, lower)])

    def _lower(self, texts: Sequence[Pieces], memory: Memory) -> list[Tensor]:
        new = list({text.ids: text for text in texts if text.ids not in memory}.values())
        fresh, training = {}, self.training
        if new:
            with self._only(slice(self._frozen)), torch.no_grad():
                fresh = {t.ids: s.clone() for t, s in zip(new, self.eval()._run(new), strict=True)}
            self.train(training)
        if self._room > 0:
            self._room -= sum(states.nbytes for states in fresh.values())
            memory.update(fresh)
        return [fresh[text.ids] if text.ids in fresh else memory[text.ids] for text in texts]

    def _run(self, texts: Sequence[Pieces], lower: Sequence[Tensor] = ()) -> list[Tensor]:
        """Each text's states. `lower` takes the place of the first layer's input."""
        found: dict[int, Tensor] = {}
        for group, inputs in self._reader.batches(texts):
            with ExitStack() as hooks:
                if lower:
                    given = pad_sequence([lower[index] for index in group], batch_first=True)
                    hook = self.model.get_submodule(self._stack)[0].register_forward_pre_hook
                    hooks.enter_context(hook(lambda _, old, new=given: (new, *old[1:])))
                states = self.model(**inputs).last_hidden_state
            for index, own in zip(group, states.unbind(), strict=True):
                found[index] = own[: len(texts[index].ids)]
        return [found[index] for index in range(len(texts))]

    @contextmanager
    def _only(self, part: slice) -> Iterator[None]:
        layers = self.model.get_submodule(self._stack)
        self.model.set_submodule(self._stack, layers[part])
        try:
            yield
        finally:
            self.model.set_submodule(self._stack, layers)

    def _train_only_the_top(self, name: str, depth: int, rank: int) -> None:
        modules = dict(self.model.named_modules())
        stacks = [n for n, m in modules.items() if isinstance(m, nn.ModuleList) and len(m) == depth]
        if not stacks:
            raise ModelError(f"{name} has no separate layers. Set model.top_layers=0 model.rank=0.")
        self._stack = stacks[0]
        self.model.requires_grad_(False)
        top = modules[self._stack][self._frozen :]
        if rank:
            add_adapters(self.model, rank, top)
        else:
            top.requires_grad_(True)


def _depth(name: str) -> int:
    folder = fetch(name)
    import transformers  # Takes seconds.

    try:
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        return int(config.num_hidden_layers)
    except (OSError, ValueError, AttributeError) as error:
        raise ModelError(f"{name} is not a text encoder. Name a model such as BERT.") from error
