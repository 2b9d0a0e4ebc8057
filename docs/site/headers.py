"""Reads a public header: its declarations by libclang, and the comments that go with them.

A comment describes the declarations below it, up to a blank line or the next comment. One that
follows a member describes that member. Any other stands by itself.
"""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from clang.cindex import Cursor, CursorKind, Index, TranslationUnit

ROOT = Path(__file__).resolve().parents[2]
INCLUDE_FOLDERS = sorted(ROOT.glob("*/include"))


@dataclass
class Declaration:
    kind: str  # a directive of Sphinx's C domain
    name: str
    signature: str
    members: list["Group"] = field(default_factory=list)


@dataclass
class Group:
    comment: str
    declarations: list[Declaration] = field(default_factory=list)


def public_headers() -> list[Path]:
    return [path for folder in INCLUDE_FOLDERS for path in sorted(folder.rglob("*.h"))]


def included_as(header: Path) -> str:
    return header.as_posix().rpartition("/include/")[2]


@cache
def compiler_headers() -> str:
    """Where stddef.h and its like are, which libclang's wheel lacks."""
    return subprocess.check_output(["cc", "-print-file-name=include"], text=True).strip()


def parse(header: Path) -> list[Cursor]:
    """What the header itself declares, in order."""
    flags = ["-xc", "-std=c11", f"-isystem{compiler_headers()}"]
    unit = Index.create().parse(
        header,
        flags + [f"-I{folder}" for folder in INCLUDE_FOLDERS],
        options=TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD,
    )
    for problem in unit.diagnostics:
        raise ValueError(problem.format())
    own = [c for c in unit.cursor.get_children() if str(c.location.file) == str(header)]
    return sorted(filter(is_public, own), key=lambda cursor: cursor.extent.start.offset)


def is_public(cursor: Cursor) -> bool:
    if cursor.kind == CursorKind.MACRO_DEFINITION:
        return cursor.spelling != "POLYAD_API" and not cursor.spelling.endswith("_H")
    if cursor.kind == CursorKind.ENUM_DECL:  # one with a name is taken from its typedef
        return cursor.is_anonymous()
    return cursor.kind in (CursorKind.FUNCTION_DECL, CursorKind.TYPEDEF_DECL)


class Header:
    def __init__(self, path: Path) -> None:
        self.source = path.read_bytes()
        self.lines = self.source.decode().splitlines()
        self.groups = self.gather(parse(path), 1, len(self.lines))

    def gather(self, cursors: list[Cursor], first: int, last: int) -> list[Group]:
        """The comments and these declarations, between two lines."""
        groups: list[Group] = []
        group: Group | None = None  # that the next line may continue
        number = first
        while number <= last:
            line = self.lines[number - 1].strip()
            here = [cursor for cursor in cursors if cursor.extent.start.line == number]
            if here:
                if group is None:
                    groups.append(group := Group(""))
                group.declarations += [found for cursor in here for found in self.declare(cursor)]
                number, remark = self.remark(here[-1].extent.end.line)
                group.comment += remark
                if here[0].kind in (CursorKind.FIELD_DECL, CursorKind.ENUM_CONSTANT_DECL):
                    group = None
            elif line.startswith("// NOLINT"):
                pass
            elif line.startswith("//"):
                if group is None or group.declarations:
                    groups.append(group := Group(""))
                group.comment += line[3:] + "\n"
                if first > 1 and is_heading(line):
                    group = None
            else:
                group = None
            number += 1
        return groups

    def remark(self, number: int) -> tuple[int, str]:
        """The comment at the end of a line, with those aligned below it, and its last line."""
        column = self.lines[number - 1].find("//")
        if column < 0:
            return number, ""
        text = self.lines[number - 1][column + 3 :] + "\n"
        while self.lines[number].startswith(" " * column + "//"):
            text += self.lines[number][column + 3 :] + "\n"
            number += 1
        return number, text

    def text(self, cursor: Cursor) -> str:
        return " ".join(
            self.source[cursor.extent.start.offset : cursor.extent.end.offset].decode().split()
        )

    def declare(self, cursor: Cursor) -> Iterator[Declaration]:
        name, text = cursor.spelling, self.text(cursor)
        match cursor.kind:
            case CursorKind.FUNCTION_DECL:
                yield Declaration(
                    "function", name, re.sub("POLYAD_API | __attribute__.*", "", text)
                )
            case CursorKind.MACRO_DEFINITION:
                yield Declaration("macro", name, text.split()[0])
            case CursorKind.ENUM_CONSTANT_DECL:
                yield Declaration("enumerator", name, text)
            case CursorKind.ENUM_DECL:
                for constant in cursor.get_children():
                    yield from self.declare(constant)
            case CursorKind.FIELD_DECL:
                yield Declaration("member", name, own_declarator(text))
            case CursorKind.TYPEDEF_DECL if "{" in text:
                body = cursor.underlying_typedef_type.get_declaration()
                lines = body.extent.start.line + 1, body.extent.end.line - 1
                kind = text.split()[1]
                yield Declaration(kind, name, name, self.gather(list(body.get_children()), *lines))
            case _:
                is_opaque = text.startswith("typedef struct")
                yield Declaration(
                    "type", name, name if is_opaque else text.removeprefix("typedef ")
                )


def is_heading(line: str) -> bool:
    """Among members, a comment that ends with a colon is about all that follow."""
    return line.endswith(":")


def own_declarator(text: str) -> str:
    """Of "double re, im", which is how libclang spans the second field: "double im"."""
    first, *others = text.split(", ")
    base = re.match(r"(const )?\w+", first)
    return f"{base[0]} {others[-1]}" if others and base else text


@cache
def read(header: Path) -> list[Group]:
    return Header(header).groups
