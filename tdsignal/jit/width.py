"""How many configurations one vector holds. Results do not depend on it."""

LANES = 16
