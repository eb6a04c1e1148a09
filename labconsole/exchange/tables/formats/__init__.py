"""From a file of any format to a `Sheet`. `spreadsheet.py` is the way in."""
