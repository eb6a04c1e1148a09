"""Bytes to text, however the file was saved."""

import gzip
import random

import pytest

from labconsole.errors import UserError
from labconsole.files import decode

BOM = "\ufeff"
WESTERN = ["", "é", "€", "José", "Müller", "it’s", "£5"]
OTHER = ["日本語", "李", "한국", "Иван", "😀"]
MARKED = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
UNMARKED = ["utf-8", "utf-16-le", "utf-16-be", "cp1252"]


def table(chance, word, length):
    notes = ["none"] * length
    notes[chance.randrange(length)] = word
    rows = (f"{subject},{chance.randrange(101)},{note}\n" for subject, note in enumerate(notes, 1))
    return "subject,value,note\n" + "".join(rows)


def preset(chance, word, length):
    lines = [f"# Subjects give {chance.randrange(101)} dollars.\n" for _ in range(length)]
    lines[chance.randrange(length)] = f'title = "A pilot for {word}"\n'
    return 'extends = "dictator"\n' + "".join(lines)


def chat(chance, word, length):
    said = [f"I give ${chance.randrange(101)}." for _ in range(length)]
    said[chance.randrange(length)] += f" {word}"
    return "".join(f'{{"role": "assistant", "content": "{text}"}}\n' for text in said)


def samples(kind, words):
    """(text, the same with either line end): short and long, each with one word that may not be ASCII."""
    chance = random.Random(1)
    for word in words:
        for length in (1, 2, 3, 10, 100, 3000):
            for _ in range(3):
                text = kind(chance, word, length)
                yield text, text.replace("\n", chance.choice(["\n", "\r\n"]))


@pytest.mark.parametrize("kind", [table, preset, chat])
@pytest.mark.parametrize("encoding", MARKED)
def test_text_with_a_byte_order_mark_comes_back_exactly(kind, encoding):
    for text, saved in samples(kind, WESTERN + OTHER):
        assert decode((BOM + saved).encode(encoding), "f") == text


@pytest.mark.parametrize("kind", [table, preset, chat])
@pytest.mark.parametrize("encoding", UNMARKED)
def test_text_without_one_comes_back_exactly(kind, encoding):
    for text, saved in samples(kind, WESTERN if encoding == "cp1252" else WESTERN + OTHER):
        assert decode(saved.encode(encoding), "f") == text


@pytest.mark.parametrize("encoding", UNMARKED)
@pytest.mark.parametrize("row", ["{}€", "£{}", "{},5 €", "{};Müller"])
def test_a_column_with_a_sign_in_every_row_comes_back_exactly(row, encoding):
    for length in (1, 2, 3, 10, 400):
        text = "value\n" + "".join(f"{row.format(number)}\n" for number in range(length))
        assert decode(text.encode(encoding), "f") == text


@pytest.mark.parametrize("raw", [b"a\r\nb\r", b"a\nb\n\x1a", (BOM * 2 + "a\nb\n").encode()])
def test_line_ends_and_stray_marks_are_made_plain(raw):
    assert decode(raw, "f") == "a\nb\n"


def test_a_pasted_fence_goes_and_line_numbers_stay():
    assert decode(b"```toml\r\nn = 1\r\n```\r\n", "f") == "\nn = 1\n"


def test_an_empty_file_is_empty_text():
    assert decode(b"", "f") == ""


def test_binary_files_are_refused():
    chance = random.Random(1)
    noise = [chance.randbytes(size) for size in (256, 1000, 50_000) for _ in range(20)]
    packed = gzip.compress(table(chance, "", 100).encode(), mtime=0)
    headers = [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"SQLite format 3\0", b"\x7fELF\x02\x01\x01"]
    for raw in (*noise, packed, bytes(100), bytes(range(256)), *(header + bytes(200) for header in headers)):
        with pytest.raises(UserError, match="f is not a text file"):
            decode(raw, "f")
