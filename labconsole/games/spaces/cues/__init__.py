"""How replies mark an answer, and what the words around a mark say of it. The spaces share these."""
