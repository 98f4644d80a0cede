"""A two-stage argmax in PyTorch: the winner of each chunk, then the best of those."""

import pytest
import torch

import tiebreak

CHUNK = 64
DEVICE = "cuda" if torch.cuda.device_count() else "cpu"  # is_available() would open it.

rows_of_chunks = tiebreak.kernel(
    "argmax",
    arrays="torch",
    device=DEVICE,
    types="f16 bf16 f32",
    rank=2,
    axis=-1,
    layout="contiguous",
    length=range(CHUNK, 2**20, CHUNK),
    shapes=[(8, 128256)],
)


@rows_of_chunks
def chunked_argmax(x):
    maxima, places = x.view(len(x), -1, CHUNK).max(2)
    chunk = maxima.argmax(1, keepdim=True)
    return (chunk * CHUNK + places.gather(1, chunk)).squeeze(1)


@rows_of_chunks
def packed_argmax(x):
    """The mistake: to save a buffer, the first stage keeps its indices beside its values."""
    maxima, places = x.view(len(x), -1, CHUNK).max(2)
    starts = torch.arange(0, x.shape[1], CHUNK, device=x.device)
    packed = torch.stack([maxima, (starts + places).to(x.dtype)])
    return packed[1].gather(1, packed[0].argmax(1, keepdim=True)).squeeze(1).long()


def test_chunked_argmax():
    tiebreak.check(chunked_argmax)


def test_an_index_does_not_fit_in_16_bits():
    with pytest.raises(AssertionError, match="argmax/wrong-value/bf16"):
        tiebreak.check(packed_argmax, cases=500)
