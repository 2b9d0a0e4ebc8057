"""The directive `c-module`, which describes all that a module's public headers declare."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from textwrap import dedent, indent

from docutils.nodes import Node
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

import headers
from headers import ROOT, Declaration, Group

MENTION = re.compile(r"(`[^`]+`|<polyad/[\w/]+\.h>|\b\w+\.h\b|docs/\w+\.md|\b(?i:polyad)_\w+)")


def label_of(header: Path) -> str:
    return re.sub(r"\W|_", "-", headers.included_as(header))


def all_declarations(groups: list[Group]) -> Iterator[Declaration]:
    for group in groups:
        for declaration in group.declarations:
            yield declaration
            yield from all_declarations(declaration.members)


@cache
def targets() -> dict[str, str]:
    """The link for each name that a comment or a page may mention."""
    found = {}
    for header in headers.public_headers():
        name = headers.included_as(header)
        for text in (f"<{name}>", header.name):
            found[text] = f":ref:`{text.replace('<', chr(92) + '<')} <{label_of(header)}>`"
        for declaration in all_declarations(headers.read(header)):
            if declaration.kind != "member":
                found[declaration.name] = f":c:data:`{declaration.name}`"
    for page in ROOT.glob("docs/*.md"):
        found[f"docs/{page.name}"] = f":doc:`/docs/{page.stem}`"
    return found


def inline(text: str) -> str:
    """A comment is plain text, but for `code` and the names that it mentions."""
    parts = MENTION.split(" ".join(text.split()))
    for place, part in enumerate(parts):
        if place % 2 == 0:
            parts[place] = re.sub(r"([\\*|_`:]|^[-+.\d])", r"\\\1", part)
        else:
            parts[place] = r"\ " + targets().get(part, f"``{part.strip('`')}``") + r"\ "
    return "".join(parts).removeprefix(r"\ ").removesuffix(r"\ ")


def prose(comment: str) -> str:
    """Paragraphs; indented lines are equations."""
    blocks = re.findall(r"(?:^ .*\n)+|(?:^\S.*\n)+", comment, re.MULTILINE)
    return "".join(
        f".. code-block:: text\n\n{indent(dedent(block), '   ')}\n"
        if block.startswith(" ")
        else f"{inline(block)}\n\n"
        for block in blocks
    )


def freeing(declaration: Declaration) -> str | None:
    """A function that frees a result needs no comment: they all do the same."""
    match = re.fullmatch(r"void \w+_free\((\w+) \*(\w+)\)", declaration.signature)
    return match and f"Releases what `{match[2]}` owns. See {match[1]}.\n"


def describe(groups: list[Group], options: str = "") -> str:
    text = ""
    for group in groups:
        shared = group.declarations
        frees = [d for d in shared[1 if group.comment else 0 :] if freeing(d)]
        text += entry([d for d in shared if d not in frees], group.comment, options)
        text += "".join(entry([d], freeing(d) or "") for d in frees)
    return text


def entry(declarations: list[Declaration], comment: str, options: str = "") -> str:
    """Declarations of one kind share an entry, to which those of another kind point."""
    if not declarations:
        return prose(comment)
    kind = declarations[0].kind
    if kind == "type" and len(declarations) > 1 and declarations[-1].kind == "function":
        kind = "function"  # a callback is described with the function that takes it
    alike = [d for d in declarations if d.kind == kind]
    others = [d for d in declarations if d.kind != kind]
    signatures = indent("\n".join(d.signature for d in alike), "   ").strip()
    body = prose(comment) + "".join(describe(d.members, ":no-contents-entry:") for d in alike)
    text = f".. c:{kind}:: {signatures}\n   {options}\n\n{indent(body, '   ')}"
    return text + "".join(entry([d], f"See {alike[0].name}.\n") for d in others)


def in_reading_order(module: str) -> list[Path]:
    """Each header follows those of the module that it includes."""
    folder = ROOT / module / "include"
    ordered: list[Path] = []

    def visit(header: Path) -> None:
        if header.exists() and header not in ordered:
            for name in re.findall(r"#include <(polyad/.*)>", header.read_text()):
                visit(folder / name)
            ordered.append(header)

    visit(folder / "polyad" / f"{module}.h")
    return ordered


class Module(SphinxDirective):  # type: ignore[misc]
    required_arguments = 1

    def run(self) -> list[Node]:
        *parts, whole = in_reading_order(self.arguments[0])
        text = f".. _{label_of(whole)}:\n\n{describe(headers.read(whole))}"
        text += f"``#include <{headers.included_as(whole)}>`` declares all of this page.\n\n"
        for header in parts:
            title = inline(header.stem) + ".h"
            text += f".. _{label_of(header)}:\n\n{title}\n{'-' * len(title)}\n\n"
            text += describe(headers.read(header))
        return self.parse_text_to_nodes(text, allow_section_headings=True)


def setup(app: Sphinx) -> None:
    app.add_directive("c-module", Module)
