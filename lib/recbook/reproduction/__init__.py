"""Running experiments, keeping their records, checking them, and judging claims."""
