"""A language model that the product downloads, starts and stops itself."""
