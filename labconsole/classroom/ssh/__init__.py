"""The door for terminals."""

import warnings

# asyncssh warns about its own use of DSA as it loads, which a teacher can do nothing about.
warnings.filterwarnings("ignore", module="asyncssh")
