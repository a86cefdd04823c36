"""Results for people and programs: the terminal, CSV, JSON and HTML."""
