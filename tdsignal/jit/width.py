"""How much one vector holds. Results depend on neither."""

LANES = 16  # learners, in float32
WIDTH = 4  # bars of one account, or accounts on one bar, in float64
