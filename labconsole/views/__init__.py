"""Text drawings shared by the console, the command line and the classroom."""
