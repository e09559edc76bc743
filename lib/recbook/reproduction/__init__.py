"""Running experiments, keeping their records, judging claims, and building the site."""
