"""What a page shows with: figures, diagrams, tables, checks and explorers."""
