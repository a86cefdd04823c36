"""The command line: one small file a command, over the Python API."""
