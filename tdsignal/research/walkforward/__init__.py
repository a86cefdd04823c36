"""Walk-forward: each fold picks a setting on its training window, and one account trades them."""
