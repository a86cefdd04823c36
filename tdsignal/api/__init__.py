"""The Python API: one file for each command. `tdsignal` itself exports these functions."""
