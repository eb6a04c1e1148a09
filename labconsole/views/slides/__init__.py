"""What a class is shown of its results: the same slides on the projector, in a terminal and on a web page."""
