"""Links that are written for the repository, made to work in the site.

A link to public headers or to the package leads to their reference, and one to any other source
file to a listing of it. A public name in code type leads to its entry.
"""

import html
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polyad
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util.osutil import relative_uri

from c_reference import label_of, targets
from headers import ROOT

listed: set[Path] = set()


def reference_of(path: Path) -> str | None:
    parts = path.relative_to(ROOT).parts
    is_public = parts[1:2] == ("include",) or parts == ("python", "polyad")
    return f"docs/reference/{parts[0]}" if is_public and path.exists() else None


def listing_of(path: Path) -> str:
    return f"source/{path.relative_to(ROOT).as_posix()}"


def address(path: Path, page: str) -> str:
    reference = reference_of(path)
    if not reference:
        listed.add(path)
    anchor = f"#{label_of(path)}" if reference and path.is_file() else ""
    return relative_uri(f"{page}.html", f"{reference or listing_of(path)}.html") + anchor


def link_sources(app: Sphinx, tree: nodes.document) -> None:
    """MyST takes a link to a file for a download, and one to a folder for an unknown label."""
    page = app.env.docname
    for link in [*tree.findall(addnodes.download_reference), *tree.findall(addnodes.pending_xref)]:
        if link["reftype"] == "myst" and link["refdomain"] != "doc":
            path = ((ROOT / page).parent / link["reftarget"]).resolve()
            if path.is_relative_to(ROOT) and path.exists():
                words = link.children[0].children
                link.replace_self(nodes.reference("", "", *words, refuri=address(path, page)))


def link_names(app: Sphinx, tree: nodes.document) -> None:
    for code in list(tree.findall(nodes.literal)):
        name = code.astext()
        if isinstance(code.parent, nodes.paragraph):
            if name.lower().startswith("polyad_") and name in targets():
                code.replace_self(mention(code, "c", "data", name))
            elif name.startswith("polyad.") or is_in_python_table(app, code):
                name = name.removeprefix("polyad.")
                if name in polyad.__all__:
                    code.replace_self(mention(code, "py", "obj", f"polyad.{name}"))


def is_in_python_table(app: Sphinx, code: nodes.Element) -> bool:
    section = code.parent
    while not isinstance(section, nodes.section):
        section = section.parent
    return app.env.docname == "docs/python" and "what-there-is" in section["ids"]


def mention(code: nodes.Element, domain: str, role: str, name: str) -> nodes.Element:
    return addnodes.pending_xref(
        "", code.deepcopy(), refdomain=domain, reftype=role, reftarget=name, refwarn=True
    )


def listings(app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
    waiting = sorted(listed)
    for path in waiting:
        page, title = listing_of(path), html.escape(path.relative_to(ROOT).as_posix())
        if path.is_dir():
            items = [item for item in sorted(path.iterdir()) if item.name != "__pycache__"]
            waiting += items
            body = "".join(
                f'<p><a href="{address(item, page)}">{html.escape(item.name)}</a></p>'
                for item in items
            )
        else:
            language = {".c": "c", ".h": "c", ".py": "python"}.get(path.suffix, "text")
            body = app.builder.highlighter.highlight_block(path.read_text(), language)
        yield page, {"title": title, "body": f"<h1>{title}</h1>{body}"}, "page.html"


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", link_sources, priority=400)  # before downloads are collected
    app.connect("doctree-read", link_names)
    app.connect("html-collect-pages", listings)
