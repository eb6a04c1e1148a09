"""Games that live outside the package, in the config folder."""

import textwrap

from support.manual import examples

HEAD = """
from labconsole.games.script import *

SEATS = ("player-1", "player-2")


class Plain(Parameters):
    pass
"""


def install(write, name, script, questions, seats=2, more="", declare="None"):
    """`script` is the body of the script, and `questions` are its templates by name."""
    body = textwrap.indent(textwrap.dedent(script), "    ")
    ending = f"RULES = Rules(script, Plain, lambda p: SEATS[:{seats}], declare={declare})"
    write(f"config/games/{name}.py", f"{HEAD}\n{textwrap.dedent(more)}\ndef script(table):{body}\n{ending}\n")
    wording = "".join(f'wording.ask_{key} = "{text}"\n' for key, text in questions.items())
    partner = 'partner = "random"\n' if seats > 1 else ""
    write(f"config/games/{name}.toml", f'[game.{name}]\nrules = "{name}"\n{partner}{wording}')


def install_sanction(write):
    """The manual's game of two stages and a random horizon."""
    write("config/games/sanction.toml", examples("games.md", "toml")[0])
    return write("config/games/sanction.py", examples("games.md", "python")[0])


def sanctioning(request):
    """Contributes by its seed, and punishes anyone who gave under $10."""
    if "How many points" in request.prompt:
        theirs = float(request.prompt.split("other player contributed $")[1].split(". ")[0])
        return "[[2]]" if theirs < 10 else "[[0]]"
    return f"[[${request.body['seed'] % 21}]]" if "contribute?" in request.prompt else "Hello."
