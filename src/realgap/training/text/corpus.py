"""What heads learn from: texts that an encoder turns into vectors, or the user's own vectors."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from numpy.typing import NDArray

from realgap.data.fingerprint import fingerprint
from realgap.data.load.embeddings import Embeddings
from realgap.data.load.texts import Document
from realgap.errors import RealgapError
from realgap.files import usable_cache
from realgap.training.run import ProgressBar
from realgap.training.text.recipe import Recipe

if TYPE_CHECKING:
    from realgap.training.text.encoder import Encoder


class Corpus(NamedTuple):
    settings: dict[str, Any]
    """What a run records of it."""
    fingerprint: str
    open: Callable[[], AbstractContextManager[Embeddings]]
    """Gives the vectors, once it has encoded any that are not in the cache."""

    @classmethod
    def of_texts(
        cls, documents: Sequence[Document], encoder: "Encoder", cache: str | PathLike[str] | None, progress: ProgressBar
    ) -> Self:
        from realgap.training.text.cache import encoded

        def encode() -> AbstractContextManager[Embeddings]:
            return encoded(documents, encoder, usable_cache(cache, "chunks"), progress("Encoding", 0, len(documents)))

        settings = {"model": f"linear head on {encoder.name}", "encoder_precision": encoder.precision}
        identity = fingerprint([[fingerprint([*each]) for each in documents], encoder.fingerprint, encoder.vocabulary])
        return cls(settings | {"chunk_tokens": encoder.chunk_tokens}, identity, encode)

    @classmethod
    def of_vectors(cls, array: NDArray[Any], embeddings: Embeddings) -> Self:
        return cls({"model": "linear head"}, fingerprint(list(array)), lambda: nullcontext(embeddings))


def load_encoder(recipe: Recipe, device: str | None) -> "Encoder":
    """The recipe's encoder, which must take chunks as long as the user asked for."""
    from realgap.training.text.encoder import Encoder

    encoder = Encoder(recipe, device)
    if encoder.chunk_tokens < recipe.chunk_tokens != Recipe.chunk_tokens:
        raise RealgapError(f'--encoder "{encoder.name}" takes at most --chunk-tokens {encoder.chunk_tokens}.')
    return encoder
