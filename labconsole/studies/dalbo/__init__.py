"""Dal Bó and Fréchette (2011): the strategies that are played in a repeated dilemma."""
