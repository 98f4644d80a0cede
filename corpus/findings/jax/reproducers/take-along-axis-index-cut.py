"""take_along_axis with mode="fill" reads element 0 for index 2**32."""

import jax
import jax.numpy as jnp

jax.config.update("jax_enable_x64", True)
x = jnp.array([10, 20])
indices = jnp.array([2**32], jnp.int64)
actual = jnp.take_along_axis(x, indices, axis=0, mode="fill", fill_value=-1).tolist()
expected = [-1]
print("expected", expected)
print("actual", actual)
raise SystemExit(actual != expected)
