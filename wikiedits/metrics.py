"""How forecasts are scored."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def log_errors(predicted: ArrayLike, actual: ArrayLike) -> NDArray[np.float64]:
    """Each forecast's error in log1p counts. Positive means too high."""
    errors = np.log1p(np.asarray(predicted, float)) - np.log1p(np.asarray(actual, float))
    return np.asarray(errors)


def rmsle(predicted: ArrayLike, actual: ArrayLike) -> float:
    """Root mean squared error between log1p counts."""
    return float(np.sqrt(np.mean(log_errors(predicted, actual) ** 2)))
