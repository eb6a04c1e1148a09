import random

from rich.console import Console

from labconsole.views.table import Table, drawn


def random_cell(draw, kind):
    if kind == "number":
        return str(draw.randrange(10 ** draw.randint(1, 7)))
    return " ".join(draw.choices(["a", "complete", "dictator", "personas"], k=1 if kind == "word" else 12))


def test_no_number_or_word_is_split_at_any_width():
    draw = random.Random(1)
    for _ in range(150):
        kinds = draw.choices(["number", "word", "sentence"], k=draw.randint(2, 7))
        rows = [[random_cell(draw, kind) for kind in kinds] for _ in range(draw.randint(1, 2))]
        console = Console(width=draw.randint(50, 140))
        with console.capture() as captured:
            console.print(drawn(Table("title", ["n"] * len(kinds), rows), console.width))
        shown = {word for word in captured.get().split() if "─" not in word}
        assert shown - {"title", "n"} == {word for row in rows for cell in row for word in cell.split()}
