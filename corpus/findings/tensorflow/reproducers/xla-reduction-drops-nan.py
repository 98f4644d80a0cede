"""Under XLA on the CPU, reduce_max drops a NaN."""

import numpy as np
import tensorflow as tf

x = tf.constant([0, float("nan")])
expected = tf.reduce_max(x).numpy()
actual = tf.function(tf.reduce_max, jit_compile=True)(x).numpy()
print("expected", expected)
print("actual", actual)
raise SystemExit(not np.isnan(actual))
