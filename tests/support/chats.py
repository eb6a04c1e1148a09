"""Conversations as other programs save them."""

import json

GIVE = "You have $100. How much do you give to the other player? Put it in []."
KEEP = "You have $100 to share with another player. How much do you keep? Put it in []."


def messages(*turns, system="Be brief."):
    """The user and the model speak in turn."""
    roles = ("user", "assistant")
    opening = [{"role": "system", "content": system}] if system else []
    return opening + [{"role": roles[index % 2], "content": text} for index, text in enumerate(turns)]


def chat(*turns, system="Be brief.", **fields):
    return json.dumps({"messages": messages(*turns, system=system), **fields})
