"""Our reconstruction of MFM-HNN (Feng et al., 2019): check-ins and review text, fused."""

from recbook.models.mfm_hnn.hybrid import MFMHNN

__all__ = ["MFMHNN"]
