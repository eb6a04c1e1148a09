"""Tables in files, as rows of text. Nothing here knows what a column means."""
