"""A test of item2vec as a recommender."""

from dataclasses import dataclass

from recbook.data import Dataset, Interactions
from recbook.evaluation import splits
from recbook.evaluation.protocols import Protocol, Split


@dataclass(frozen=True, kw_only=True)
class HeldOutLikes(Protocol):
    """Hide a fifth of each user's likes, or the `latest`; rank all unrated items.

    The catalogue is that of `splits.likes`. The split is the same for every seed,
    so that tuning under one cannot see another's test rows.
    """

    latest: bool = False
    all_ratings: bool = False  # train on the low ratings too

    def split(self, dataset: Dataset, seed: int = 0) -> Split:
        data = dataset.interactions
        data = data[data.item_ids.isin(splits.likes(data).item_ids)[data.items]]
        data = Interactions.from_frame(data.to_frame())
        known = liked = data[data.ratings >= splits.LIKED]
        for stage in range(1 + self.validation):
            if self.latest:
                known, hidden = splits.leave_latest_out(known)
            else:
                known, hidden = splits.holdout(known, 0.2, stage)
        withheld = liked.seen - known.seen
        rated = data[withheld[data.users, data.items] == 0]
        train = rated if self.all_ratings else known
        return Split(train, hidden, dataset.items, known=rated)
