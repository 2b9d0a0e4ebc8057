"""Writes the type stub of a Cython module: all its Python declarations, with their docstrings.

The build runs it, so the stub cannot differ from the module. Usage: make_stub.py SOURCE STUB
"""

import ast
import sys
import tokenize
from collections.abc import Iterator
from pathlib import Path

CYTHON_ONLY = {"cdef", "ctypedef", "cimport", "cython", "cnp"}
LAYOUT = {tokenize.COMMENT, tokenize.NL, tokenize.INDENT, tokenize.DEDENT}


def statements(path: Path) -> Iterator[tuple[int, list[str], str]]:
    """Each logical line's indentation, tokens and text, with included files in their places."""
    lines = path.read_text().splitlines(keepends=True)
    tokens: list[tokenize.TokenInfo] = []
    for token in tokenize.generate_tokens(iter(lines).__next__):
        if token.type == tokenize.NEWLINE:
            (first, indent), words = tokens[0].start, [t.string for t in tokens]
            if words[0] == "include":
                yield from statements(path.parent / ast.literal_eval(words[1]))
            else:
                yield indent, words, "".join(lines[first - 1 : token.end[0]])
            tokens = []
        elif token.type not in LAYOUT:
            tokens.append(token)


def declarations(path: Path) -> Iterator[str]:
    body_of: int | None = None  # the indentation of the block whose body is being left out
    follows_def = False
    for indent, words, text in statements(path):
        if body_of is not None and indent > body_of:
            if follows_def:
                yield text if words[0].startswith('"""') else " " * indent + "...\n"
            follows_def = False
            continue
        follows_def = words[0] == "def"
        is_cython = words[words[0] == "@"] in CYTHON_ONLY or "cimport" in words
        body_of = indent if follows_def or is_cython else None
        if not is_cython:
            yield text


if __name__ == "__main__":
    source, stub = map(Path, sys.argv[1:])
    stub.write_text(ast.unparse(ast.parse("".join(declarations(source)))) + "\n")
