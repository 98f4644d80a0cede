"""Kernels on JAX arrays. frameworks_test.py runs these where JAX is installed."""

import os

import jax
import jax.numpy as jnp
import pytest

from tiebreak import check, kernel

ROWS = {"arrays": "jax", "profile": "jax", "rank": 2, "axis": -1, "length": (3, 64), "rows": (1, 5)}


def test_a_jitted_kernel_gets_jax_arrays_in_the_types_that_jax_has():
    seen = set()

    @kernel("argmax", **ROWS, types="bf16 f32")
    def argmax(x, index_dtype):
        assert isinstance(x, jax.Array)
        seen.add(x.dtype.name)
        return jax.jit(jax.lax.argmax, static_argnums=(1, 2))(x, 1, index_dtype)

    check(argmax, cases=1000, isolate=False)
    assert seen == {"bfloat16", "float32"}
    with pytest.raises(ValueError, match="cannot hold f64"):
        check(kernel("argmax", **ROWS, types="f32 f64")(argmax.__wrapped__))


def test_a_fault_is_found():
    through_bf16 = jax.jit(lambda x: x.astype(jnp.bfloat16).argmax(1))
    with pytest.raises(AssertionError, match="argmax/wrong-value/f32"):
        check(kernel("argmax", **ROWS, types="f32")(through_bf16), cases=1000)


def test_a_test_that_has_used_jax_still_gets_a_worker():
    weights = jnp.ones(1)
    crashes = kernel("argmax", **ROWS, types="f32")(
        lambda x: os.abort() if x.shape[1] == 64 else (x * weights).argmax(1)
    )
    with pytest.raises(AssertionError, match=r"(?s)argmax/crash.*\[1, 64\]"):
        check(crashes, cases=20)
