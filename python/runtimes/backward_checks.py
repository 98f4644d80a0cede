"""`backward=True`: PyTorch's own gradients pass, and wrong ones do not."""

import pytest
import torch
import torch.nn.functional as F

import tiebreak

pytestmark = pytest.mark.filterwarnings("ignore:tiebreak")
REDUCTIONS = {"add": "sum", "mul": "prod", "max": "amax", "min": "amin"}


def declared(op, function, **limits):
    usual = {"types": "f32 bf16 i32", "index_types": "i64", "rank": (1, 2, 3), "max_elements": 3000}
    return tiebreak.kernel(
        op, arrays="torch", profile="pytorch", backward=True, **{**usual, **limits}
    )(function)


def gather_nd(x, indices):
    shape = indices.shape[:-1] + x.shape[indices.shape[-1] :]
    return x[(*indices.unbind(-1), ...)].expand(shape)


def scatter_elements(x, indices, updates, axis, reduction):
    if reduction == "none":
        return x.scatter(axis, indices, updates)
    return x.scatter_reduce(axis, indices, updates, REDUCTIONS[reduction])


def filtered(x, k):
    places = x.sort(descending=True, stable=True).indices.argsort()
    return x.masked_fill(places >= k[:, None], -torch.inf)


POOL = {"types": "f32", "rank": 4, "window": (1, 1, 2, 2), "stride": (1, 1, 1, 1), "index": "plane"}
POOL |= {"padding": [(0, 0)] * 4, "border": "ignore"}
RIGHT = {
    "reduce_max": (lambda x, axis: x.amax(axis), {}),
    "reduce_min": (lambda x, axis: x.min(axis).values, {}),
    "max_with_index": (lambda x, axis, keepdims: tuple(x.max(axis, keepdims)), {}),
    "flip": (lambda x, axes: x.flip(axes), {}),
    "gather": (lambda x, indices, axis: x.index_select(axis, indices), {"index_rank": 1}),
    "gather_elements": (lambda x, indices, axis: x.gather(axis, indices), {}),
    "gather_nd": (gather_nd, {}),
    "scatter_elements": (scatter_elements, {"types": "f32"}),
    "scatter": (
        lambda x, indices, updates, axis: x.index_add_(axis, indices, updates),
        {"index_rank": 1, "reduction": "add", "in_place": True, "values": "negative-index"},
    ),
    "max_pool": (lambda x: F.max_pool2d(x, 2, 1, return_indices=True), POOL),
    "cummax": (lambda x, axis: tuple(x.cummax(axis)), {}),
    "top_k": (lambda x, k, axis, largest: tuple(x.topk(k, axis, largest)), {}),
    "sort": (lambda x, axis: tuple(x.sort(dim=axis, stable=True)), {}),
    "top_k_top_p": (filtered, {"types": "f32 bf16", "rank": 2}),
}


@pytest.mark.parametrize("op", RIGHT)
def test_autograd_is_right(op):
    function, limits = RIGHT[op]
    tiebreak.check(declared(op, function, **limits), cases=600)


def with_backward(forward, backward):
    """`forward(x)` gives values and indices, and `backward(x, values, indices, upstream)` dx."""

    class Custom(torch.autograd.Function):
        @staticmethod
        def forward(context, x):
            context.saved = (x, *(results := forward(x)))
            return tuple(each.clone() for each in results)

        @staticmethod
        def backward(context, upstream, _):
            return backward(*context.saved, upstream)

    return Custom.apply


def scattered(x, _, indices, upstream):
    return torch.zeros_like(x).scatter(1, indices, upstream)


WRONG = {
    "to every tie": lambda x, values, _, upstream: (
        (x[:, None] == values[..., None]) * upstream[..., None]
    ).sum(1),
    "to other ties than forward chose": lambda x, values, _, upstream: scattered(
        x, values, x.shape[1] - 1 - x.flip(1).topk(2).indices, upstream
    ),
    "without the upstream gradient": lambda *saved: scattered(*saved[:3], saved[3] ** 0),
    "as if that were contiguous": lambda *saved: scattered(
        *saved[:3], saved[3].as_strided(saved[3].shape, (2, 1))
    ),
    "not at all": lambda *_: None,
}


@pytest.mark.parametrize("mistake", WRONG)
def test_a_wrong_gradient_is_one_finding(mistake):
    top_2 = with_backward(lambda x: x.topk(2), WRONG[mistake])
    limits = {"types": "f32", "rank": 2, "k": 2, "values": "nan", "layout": "contiguous"}
    kernel = declared("top_k", lambda x: top_2(x), **limits)
    with pytest.raises(AssertionError, match=r"is wrong: top_k/wrong-value/[^,\n]*gradient\n"):
        tiebreak.check(kernel, cases=400)


def test_a_gradient_that_is_never_written_is_found():
    top_2 = with_backward(
        lambda x: x.topk(2), lambda x, _, i, upstream: torch.empty_like(x).scatter_(1, i, upstream)
    )
    with pytest.raises(AssertionError, match="never written"):
        tiebreak.check(declared("top_k", lambda x: top_2(x), types="f32", rank=2, k=2), cases=100)


def test_duplicate_indices_must_add_their_gradients():
    def take(x, indices):
        return with_backward(lambda x: (x.gather(1, indices), indices), scattered)(x)[0]

    kernel = declared("gather_elements", take, types="f32", rank=2, axis=1)
    with pytest.raises(AssertionError, match="where the answer implies 5"):
        tiebreak.check(kernel, cases=200)


def test_ties_of_a_maximum_share_one_gradient():
    top = with_backward(lambda x: x.max(0), lambda x, value, _, upstream: (x == value) * upstream)
    kernel = declared("reduce_max", lambda x: top(x)[0], types="f32", rank=1, values="nan")
    with pytest.raises(AssertionError, match="that tie with it get 4 in all, not 2"):
        tiebreak.check(kernel, cases=200)


def test_the_sum_that_renormalises_has_a_gradient():
    def route(x):
        weights, ids = x.softmax(1).topk(2)
        return weights / weights.sum(1, keepdim=True).detach(), ids

    limits = {"types": "f32", "rank": 2, "k": 2, "activation": "softmax", "renormalize": True}
    with pytest.raises(AssertionError, match="gradient: for the upstream gradient"):
        tiebreak.check(declared("grouped_top_k", route, **limits), cases=100)


@pytest.mark.parametrize(
    ("op", "limits", "complaint"),
    [("argmax", {}, "neither selects nor moves"), ("flip", {"types": "i32"}, "only floats")],
)
def test_no_gradient_is_an_error(op, limits, complaint):
    with pytest.raises(ValueError, match=complaint):
        tiebreak.check(declared(op, lambda x: x, **limits))
