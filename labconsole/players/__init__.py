"""Whatever can fill a seat and answer its questions."""
