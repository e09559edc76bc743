"""Deep Matrix Factorization (Xue et al., 2017), and the same towers under a softmax loss."""

from recbook.models.dmf.towers import DMF, SoftmaxTowers

__all__ = ["DMF", "SoftmaxTowers"]
