"""One reader for every vendor: find the table, match its columns, read its times and numbers."""
