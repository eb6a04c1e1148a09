"""Behavioural-economics experiments on language models. The public functions are in `labconsole.api`."""

__version__ = "1.1.0"
