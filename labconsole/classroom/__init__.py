"""A class: one room, with a door for terminals and a door for browsers, and a screen for the teacher."""
