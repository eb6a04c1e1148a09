"""Data in and out: tables, conversations and exports."""
