"""Events, records and the SQLite file: all that reading a run needs."""
