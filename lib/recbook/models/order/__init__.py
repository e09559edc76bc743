"""Models that read a user's items in the order of their times."""

from recbook.models.order.attention import Attention
from recbook.models.order.recent_ease import RecentEASE

__all__ = ["Attention", "RecentEASE"]
