"""Boosted trees that correct log forecasts, where a wiki has enough rows to support them."""

import numpy as np

from wikiedits.errors import UsageError
from wikiedits.features.ledger import Floats

FEWEST_ROWS = 8_000  # by weight; below this, trees added nothing to the linear correction
ROWS_PER_ROUND = 300
ROUNDS = (30, 100)
PARAMETERS = {
    "objective": "l2",
    "num_leaves": 12,
    "learning_rate": 0.06,
    "lambda_l2": 200,
    "feature_fraction": 0.25,
    "extra_trees": True,
    "min_data_in_leaf": 40,
    "max_bin": 31,
    "bin_construct_sample_cnt": 30_000,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,  # origins already run side by side, and busy threads would starve each other
    "verbose": -1,
}


class Trees:
    def __init__(self, design: Floats, earlier: Floats, y: Floats, weights: Floats) -> None:
        try:
            import lightgbm  # most wikis are too small to need it
        except OSError:
            raise UsageError(
                "LightGBM cannot load OpenMP. Install it (libgomp1 on Debian, libomp from "
                "Homebrew) and run again."
            ) from None

        rounds = int(np.clip(weights.sum() / ROWS_PER_ROUND, *ROUNDS))
        data = lightgbm.Dataset(_inputs(design, earlier), np.log1p(y) - earlier, weight=weights)
        self._booster = lightgbm.train(PARAMETERS, data, rounds)

    def corrected(self, design: Floats, earlier: Floats) -> Floats:
        corrections = self._booster.predict(_inputs(design, earlier), num_threads=1)
        return np.asarray(earlier + corrections, np.float64)


def _inputs(design: Floats, earlier: Floats) -> np.ndarray:
    return np.column_stack([design, earlier]).astype(np.float32)
