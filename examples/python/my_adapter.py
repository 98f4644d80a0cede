import numpy as np

PROFILE = "numpy"


def argmax(x: np.ndarray, axis: int) -> np.ndarray:
    return np.argmax(x, axis)


def gather_elements(x: np.ndarray, indices: np.ndarray, axis: int) -> np.ndarray:
    return np.take_along_axis(x, indices, axis)
