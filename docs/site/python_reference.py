"""The directive `python-package`, which describes the package's names from their docstrings.

They come by the subjects of the table in docs/python.md. Classes that it does not list come last.
"""

import inspect
import re

import polyad
from docutils.nodes import Node, document
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from headers import ROOT


def subjects() -> dict[str, list[str]]:
    table = (ROOT / "docs/python.md").read_text().split("## What there is\n")[1].split("\n## ")[0]
    found = {
        subject[0].upper() + subject[1:]: re.findall(r"`(\w+)`", names)
        for subject, names in re.findall(r"^\| \[(.*?)\]\S* \|(.*)", table, re.MULTILINE)
    }
    listed = {name for names in found.values() for name in names}
    classes = [name for name in polyad.__all__ if inspect.isclass(getattr(polyad, name))]
    return found | {"Results and warnings": [name for name in classes if name not in listed]}


def own_bases(kind: type) -> list[type]:
    """The package's private classes, whose members count as those of the public one."""
    return [
        base
        for base in kind.__mro__[1:]
        if base.__module__.startswith("polyad.") and base.__name__ not in polyad.__all__
    ]


def entry(name: str) -> str:
    found = getattr(polyad, name)
    if not inspect.isclass(found):
        return f".. autofunction:: {name}\n\n"
    if issubclass(found, Warning):
        return f".. autoexception:: {name}\n   :show-inheritance:\n\n"
    # Fields are described in the class's docstring.
    members = [
        member
        for kind in (found, *own_bases(found))
        for member, value in vars(kind).items()
        if not member.startswith("_") and (inspect.isroutine(value) or isinstance(value, property))
    ]
    listing = f"   :members: {', '.join(dict.fromkeys(members))}\n   :undoc-members:\n"
    return f".. autoclass:: {name}\n{listing if members else ''}\n"


def add_inherited_fields(
    _app: Sphinx, what: str, _name: str, found: type, _options: object, lines: list[str]
) -> None:
    for base in own_bases(found) if what == "class" else []:
        _, heading, fields = inspect.cleandoc(base.__doc__ or "").partition("Attributes\n")
        lines += ["", *(heading + fields).splitlines(), ""]


def hide_constructor(_app: Sphinx, what: str, name: str, *_: object) -> tuple[str, None] | None:
    """Only the library makes results."""
    is_result = what == "class" and name.split(".")[-1] in subjects()["Results and warnings"]
    return ("", None) if is_result else None


def unlink_plain_words(_app: Sphinx, tree: document) -> None:
    """Types are given in words, and "shape" among them is not SymmetricTensor.shape."""
    for link in list(tree.findall(pending_xref)):
        is_type = (link["refdomain"], link["reftype"]) == ("py", "class")
        if is_type and link["reftarget"].removeprefix("polyad.") not in polyad.__all__:
            link.replace_self(link.children)


class Package(SphinxDirective):  # type: ignore[misc]
    def run(self) -> list[Node]:
        text = ".. automodule:: polyad\n\n"
        for subject, names in subjects().items():
            text += f"{subject}\n{'-' * len(subject)}\n\n" + "".join(map(entry, names))
        return self.parse_text_to_nodes(text, allow_section_headings=True)


def setup(app: Sphinx) -> None:
    app.add_directive("python-package", Package)
    app.connect("autodoc-process-docstring", add_inherited_fields, priority=400)  # before Napoleon
    app.connect("doctree-read", unlink_plain_words)
    app.connect("autodoc-process-signature", hide_constructor)
