"""Running the notebooks, and turning them into the site."""
