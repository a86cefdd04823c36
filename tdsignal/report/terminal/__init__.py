"""Results as a terminal shows them: a file for each command, built from `parts`."""
