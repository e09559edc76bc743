"""The fitted models' weights, in the small form that `playground.js` unpacks."""

import base64

import numpy as np
import pandas as pd

from recbook.models import EASE, IALS
from recbook.models.dmf import DMF
from recbook.models.item2vec import Item2Vec

LARGEST = np.iinfo(np.int16).max


def packed(values: np.ndarray) -> dict:
    """Rows of 16-bit whole numbers, and the scale that turns them back into `values`."""
    scale = float(np.abs(values).max()) / LARGEST or 1.0
    whole = np.round(values / scale).astype("<i2")
    text = base64.b64encode(whole.tobytes()).decode()
    return {"bytes": text, "scale": scale, "width": values.shape[-1]}


def weights(
    films: pd.DataFrame, ease: EASE, ials: IALS, item2vec: Item2Vec, dmf: DMF
) -> dict:
    """All that the models need to answer for a new user."""
    likes = ease.train
    first, second, first_bias, second_bias = dmf.user_layers
    return {
        "ids": likes.item_ids.tolist(),
        "titles": films.title[likes.item_ids].tolist(),
        # EASE's films × films weights are too many to send, and follow from these.
        "baskets": [likes.seen[[user]].indices for user in range(likes.n_users)],
        "ease": {"penalty": ease.regularisation, "diagonal": packed(ease.diagonal)},
        "ials": {
            "vectors": packed(ials.item_vectors),
            "confidence": ials.confidence,
            "penalty": ials.regularisation,
        },
        "item2vec": {
            "directions": packed(item2vec.directions),
            "popularity": item2vec.popularity,
        },
        "dmf": {
            "first": packed(first),
            "second": packed(second),
            "biases": [packed(first_bias), packed(second_bias)],
            "vectors": packed(dmf.item_vectors),
        },
    }
