"""Talking to OpenAI-compatible endpoints, the local model among them."""
