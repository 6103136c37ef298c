"""Options that `text` and `mimic` share."""

from typing import Annotated

from realgap.cli.options import option, switch

Chunks = Annotated[int | None, option("N", "The most chunks taken of a text. Default: 10, or all of --embeddings.")]
ChunkTokens = Annotated[int | None, option("E", "Tokens in a chunk. Default: 512, or the encoder's limit.")]
Preset = Annotated[str | None, option("paper", "The paper's settings: --pooling sum --init wide --fixed-n.")]
Pooling = Annotated[str | None, option("mean|sum", "Of a chunk's tokens. Default: mean, with standardised features.")]
Init = Annotated[str | None, option("small|wide", "The first weights. Default: small. Wide is -1 to 1.")]
FixedN = Annotated[
    bool | None, switch("--fixed-n/--own-n", "N in the aggregate: --chunks, or each text's own (default).")
]
LearningRate = Annotated[float | None, option("R", "Adam's. Default: 0.01.")]
Epochs = Annotated[int | None, option("N", "The most epochs. Default: 500.")]
Patience = Annotated[int | None, option("N", "Stop after N epochs with no lower validation loss. Default: 20.")]
BatchSize = Annotated[int | None, option("N", "Rows in a step. Default: all, so the shuffle seed does nothing.")]
Precision = Annotated[str | None, option("float32|bfloat16", "Of the heads' products. Default: float32.")]
EncoderPrecision = Annotated[str | None, option("float32|bfloat16", "Default: bfloat16 if the hardware has it.")]
Device = Annotated[str | None, option("cpu|cuda", "Default: a GPU if there is one.")]
