import gc

import pytest
from hypothesis import settings

from benchmarks.mimic_world import WORDS
from realgap.cli import main

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

# At its defaults, the garbage collector walks the imported libraries again and again.
gc.set_threshold(100_000)


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run the command line in an empty folder. Gives the exit status, the output and the errors."""
    monkeypatch.chdir(tmp_path)

    def run(line, *more):
        with pytest.raises(SystemExit) as stopped:
            main([*line.split(), *map(str, more)])
        return stopped.value.code, *capsys.readouterr()

    return run


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("REALGAP_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of a small random BERT, which takes 32 tokens."""
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("tiny-bert")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "died", "survived", *WORDS, *map(str, range(200))]
    transformers.BertTokenizer({word: n for n, word in enumerate(words)}).save_pretrained(folder)
    shape = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    torch.manual_seed(0)
    config = transformers.BertConfig(vocab_size=len(words), max_position_embeddings=32, **shape)
    transformers.BertModel(config).save_pretrained(folder)
    return folder
