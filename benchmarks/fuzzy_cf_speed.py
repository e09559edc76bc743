"""Fit and predict one ML-100K fold, beside Surprise's item Pearson kNN."""

from typing import Literal

import numpy as np
import surprise
from timing import race

from recbook.data import load
from recbook.evaluation import splits
from recbook.models import FuzzyCF


def main() -> None:
    movielens = load("ml-100k")
    train, test = splits.standard_fold(movielens.interactions, 0)
    rows, pairs = train.to_frame()[["user", "item", "rating"]], test.to_frame()
    trainset = surprise.Dataset.load_from_df(rows, surprise.Reader()).build_full_trainset()
    testset = list(zip(pairs.user, pairs["item"], pairs.rating))

    def peer() -> np.ndarray:
        options = {"name": "pearson", "user_based": False}
        model = surprise.KNNWithMeans(sim_options=options, verbose=False).fit(trainset)
        return np.array([prediction.est for prediction in model.test(testset)])

    def ours(method: Literal["fcm", "none"]) -> np.ndarray:
        # A fresh view of the rows, so that no matrix is left over from the last round.
        model = FuzzyCF(method=method).fit(train[:], movielens.items)
        return model.predict(pairs.user, pairs["item"])

    contenders = {
        "Surprise": peer,
        "Plain item CF": lambda: ours("none"),
        "FCM + CF": lambda: ours("fcm"),
    }
    results = race(contenders, rounds=7)
    for name, (seconds, predictions) in results.items():
        mae = np.abs(predictions - test.ratings).mean()
        print(f"{name:<15}{seconds:6.3f} s {results['Surprise'][0] / seconds:5.1f}x  MAE {mae:.3f}")


if __name__ == "__main__":
    main()
