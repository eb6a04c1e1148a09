"""A run's results and its studies, put together as a summary, tables, panels and a page."""
