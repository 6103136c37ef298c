"""A frozen Hugging Face encoder: from texts to chunks of tokens, and from those to vectors."""

import math
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from realgap.data.fingerprint import fingerprint
from realgap.data.load.texts import Document
from realgap.errors import RealgapError
from realgap.files import local
from realgap.training.text.devices import find_device, has_bfloat16, linear, room
from realgap.training.text.recipe import Recipe
from realgap.wording import listing

Tokens = NDArray[np.int32]
BATCH_TOKENS, _STEP = 2048, 8
_BEYOND_WEIGHTS = ("model_type", "num_attention_heads", "hidden_act", "layer_norm_eps")
"""The settings that change an encoder's vectors without changing its weights."""


class Encoder:
    def __init__(self, recipe: Recipe, device: str | None = None) -> None:
        self.recipe, self.device = recipe, find_device(device)
        self.precision = recipe.encoder_precision or ("bfloat16" if has_bfloat16(self.device) else "float32")
        folder = local(recipe.encoder)
        is_local = os.path.isdir(folder)  # noqa: PTH112 - never raises
        self.name = folder.resolve().name if is_local else os.fspath(recipe.encoder)
        self.tokenizer, model, self.fingerprint = _load(str(folder) if is_local else self.name)
        self.vocabulary = fingerprint(repr(sorted(self.tokenizer.get_vocab().items())))
        self.model = model.to(self.device, getattr(torch, self.precision)).eval()
        for layer in self.model.modules():
            if type(layer) is torch.nn.Linear:
                layer.forward = partial(linear, right=layer.weight, bias=layer.bias)  # type: ignore[method-assign]

        probe = self.tokenizer("a", return_special_tokens_mask=True)
        ids = np.array(probe["input_ids"], np.int32)
        ordinary = np.flatnonzero(np.equal(probe["special_tokens_mask"], 0))
        self._opening, self._closing = ids[: ordinary[0]], ids[ordinary[-1] + 1 :]
        # RoBERTa and its kin count positions from after their padding index.
        padding = getattr(getattr(model, "embeddings", None), "padding_idx", None)
        positions = (getattr(model.config, "max_position_embeddings", 0) or 0) - (0 if padding is None else padding + 1)
        limits = recipe.chunk_tokens, self.tokenizer.model_max_length, positions
        self.chunk_tokens = int(min(limit for limit in limits if limit > 0))
        try:
            next(self.sums([ids]))
        except (AttributeError, TypeError, ValueError) as error:
            raise RealgapError(f'--encoder "{self.name}" gives no vector for each token: {error}') from None

    def chunks(self, documents: Sequence[Document]) -> list[list[Tokens]]:
        """Each document's first or last tokens, in runs that the encoder can take."""
        size = self.chunk_tokens - len(self._opening) - len(self._closing)
        most, first = size * self.recipe.chunks, self.recipe.keep == "first"
        joint = f" {self.tokenizer.sep_token or ''} "
        texts = [_words(joint.join(document), most, first) for document in documents]
        options = {"return_attention_mask": False, "return_token_type_ids": False, "verbose": False}
        chunked = []
        for ids in self.tokenizer(texts, add_special_tokens=False, **options)["input_ids"]:
            kept = np.array(ids[:most] if first else ids[-most:], np.int32)
            starts = range(0, max(len(kept), 1), size)
            chunked.append([np.concatenate([self._opening, kept[at : at + size], self._closing]) for at in starts])
        return chunked

    @torch.inference_mode()
    def sums(self, chunks: Sequence[Tokens]) -> Iterator[tuple[list[int], NDArray[np.float32]]]:
        """Batch by batch: which chunks, and the sum of the last layer over each one's own tokens."""
        for longest, batch in self._batches(chunks):
            present = np.arange(longest) < np.array([len(chunks[number]) for number in batch])[:, None]
            ids = np.full(present.shape, self.tokenizer.pad_token_id or 0)
            ids[present] = np.concatenate([chunks[number] for number in batch])
            tokens, mask = (torch.from_numpy(each).to(self.device, torch.long) for each in (ids, present))
            states = self.model(input_ids=tokens, attention_mask=mask).last_hidden_state
            yield batch, torch.bmm(mask[:, None].float(), states.float())[:, 0].cpu().numpy()

    def _batches(self, chunks: Sequence[Tokens]) -> Iterator[tuple[int, list[int]]]:
        """Each batch's padded length, and its chunks' numbers."""
        # A chunk is padded by its own length alone, since in bfloat16 its vector depends on the padding.
        by_length = defaultdict(list)
        for number, chunk in enumerate(chunks):
            by_length[min(math.ceil(max(len(chunk), 1) / _STEP) * _STEP, self.chunk_tokens)].append(number)
        for length, numbers in sorted(by_length.items()):
            step = max(1, BATCH_TOKENS * room(self.device) // length)
            for at in range(0, len(numbers), step):
                yield length, numbers[at : at + step]


def _words(text: str, most: int, first: bool) -> str:
    """The first or last words of a text. No word is less than a token, so the rest need not be tokenised."""
    if len(text) < 4 * most or len(words := (text.split if first else text.rsplit)(None, 2 * most)) <= 2 * most:
        return text
    return text[: -len(words[-1])] if first else text[len(words[0]) :]


def _load(name: str) -> tuple[Any, Any, str]:
    """The tokenizer, the model and a fingerprint of its weights. No code of the model's own is run."""
    try:
        with _quietly():
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            model, report = transformers.AutoModel.from_pretrained(
                name, trust_remote_code=False, dtype=torch.float32, output_loading_info=True
            )
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:300]
        raise RealgapError(f'Cannot load --encoder "{name}", a Hugging Face id or a folder: {cause}') from None
    encoder = model.get_encoder() if model.config.is_encoder_decoder or hasattr(model, "decoder") else model
    # A pooler or decoder that the checkpoint lacks is drawn at random, and never used.
    if lacking := sorted(key for key in report["missing_keys"] if "pooler" not in key and "decoder." not in key):
        raise RealgapError(f'--encoder "{name}" lacks the weights {listing(lacking, 3)}.')
    if model.main_input_name != "input_ids" or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise RealgapError(f'--encoder "{name}" is no text encoder with a tokenizer. Save the two in one folder.')
    weights = {key: each.numpy() for key, each in encoder.state_dict().items() if "pooler" not in key}
    shape = {key: each for key, each in model.config.to_dict().items() if key in _BEYOND_WEIGHTS}
    return tokenizer, encoder, fingerprint([weights, shape])


@contextmanager
def _quietly() -> Iterator[None]:
    """Without the report on unused weights that loading any pretrained encoder prints."""
    logging = transformers.utils.logging
    level = logging.get_verbosity()
    logging.set_verbosity_error()
    hook = logging.set_tqdm_hook(lambda factory, args, kwargs: factory(*args, **kwargs | {"disable": True}))
    try:
        yield
    finally:
        logging.set_verbosity(level)
        logging.set_tqdm_hook(hook)
