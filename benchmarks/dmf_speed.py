"""DMF on ML-100K beside RecBole's, at the same widths and threads; and its memory on ML-1M."""

from collections.abc import Callable
from functools import partial
from time import perf_counter
from unittest.mock import patch

import torch
from timing import peak_gigabytes, race

from recbook.data import load
from recbook.evaluation import metrics
from recbook.evaluation.leave_one_out import LeaveOneOut
from recbook.models import Model, neural
from recbook.models.dmf import DMF
from recbook.models.dmf.tower_training import PairTraining

GOAL = 0.45  # validation NDCG@10


def memory() -> None:
    data, start = load("ml-1m").interactions, perf_counter()
    DMF(batch_size=65536, epochs=1).fit(data)
    peak = peak_gigabytes()
    print(f"ML-1M: one epoch in {perf_counter() - start:.1f} s, peak memory {peak:.2f} GB")


def wide_towers() -> None:
    """The form of the code release, and the validation after each of its epochs."""
    protocol = LeaveOneOut(validation=True)
    split = protocol.split(load("ml-1m"))
    model = DMF(
        widths=(300, 64), activations="release", start="release", sampling="uniform", clip=1.5,
        loss="ce", batch_size=65536, epochs=1,
    )  # fmt: skip
    steps: dict[str, Callable[[], object]] = {
        "an epoch": lambda: model.fit(split.train),
        "its validation": lambda: protocol.ranks(model, split),
    }
    for name, (seconds, _) in race(steps, 3).items():
        print(f"ML-1M, widths 300 and 64, {name}: {seconds:.2f} s")


def small_steps(steps: int = 200) -> None:
    """An ML-1M step at the paper's batch size, with the batch's rows and with the whole matrix."""
    data = load("ml-1m").interactions
    training = PairTraining(DMF(learning_rate=1e-4), data)
    samples = [torch.as_tensor(part) for part in neural.with_negatives(data, 7, training.rng)]
    batches = torch.randint(len(samples[0]), (steps, 256))

    def train(worth_cutting_out: float) -> None:
        with patch.object(neural, "WORTH_CUTTING_OUT", worth_cutting_out):
            for batch in batches:
                users, items, ratings = (part[batch] for part in samples)
                training.step(
                    training.batch_loss(training.predictions(users, items, ratings), ratings)
                )

    ways = {"whole matrix": 0, "batch's rows": neural.WORTH_CUTTING_OUT}
    for name, (seconds, _) in race({k: partial(train, v) for k, v in ways.items()}, 5).items():
        print(f"ML-1M, batch 256, {name}: {1000 * seconds / steps:.1f} ms a step")


def time_to_goal(model: Model) -> str:
    protocol, scores = LeaveOneOut(validation=True), []
    split = protocol.split(load("ml-100k"))

    def reached(_: int, current: Model) -> bool:
        ranks = protocol.ranks(current, split)
        scores.append(metrics.per_user_metrics(split.test, ranks, 10)["ndcg"].mean())
        return scores[-1] >= GOAL

    start = perf_counter()
    model.fit(split.train, on_epoch=reached)
    return f"{perf_counter() - start:.1f} s, {len(scores)} epochs, NDCG {scores[-1]:.3f}"


def main() -> None:
    memory()  # first, while the peak is its own
    wide_towers()
    small_steps()
    from recbole_dmf import RecBoleDMF

    train = LeaveOneOut().split(load("ml-100k")).train
    print(f"{torch.get_num_threads()} threads")
    for batch_size, steps, rounds in (8192, 25, 3), (256, 800, 3):
        peer = RecBoleDMF(batch_size=batch_size, steps=steps)
        ours = DMF(batch_size=batch_size, epochs=1)
        samples = {"RecBole": batch_size * steps, "recbook": 8 * len(train)}
        results: dict[str, tuple[float, Model]] = race(
            {"RecBole": partial(peer.fit, train), "recbook": partial(ours.fit, train)}, rounds
        )
        rates = {name: samples[name] / seconds for name, (seconds, _) in results.items()}
        for name, rate in rates.items():
            print(
                f"batch {batch_size}, {name}: {rate:,.0f} samples/s, {rate / rates['RecBole']:.1f}x"
            )
    # Its scores are never negative, so seven negatives drive all its ReLUs to zero.
    peer = RecBoleDMF(inputs="01", negatives=1, batch_size=2048, epochs=8)  # its defaults
    print(f"To NDCG {GOAL}, RecBole:", time_to_goal(peer))
    print(f"To NDCG {GOAL}, recbook:", time_to_goal(DMF(batch_size=8192)))


if __name__ == "__main__":
    main()
