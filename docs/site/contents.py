"""Makes the README the front page, and its table of the manual the site's contents."""

import re
import shutil

from sphinx.application import Sphinx

from headers import ROOT
from links import reference_of


def add_contents(app: Sphinx, page: str, source: list[str]) -> None:
    """A row of the table may open a part, and links a page."""
    if page != app.config.root_doc:
        return
    table = source[0].split("## Manual\n")[1]
    parts: dict[str, list[str]] = {}
    for part, target in re.findall(r"^\|(.*?)\| \[.*?\]\((.*?)\)", table, re.MULTILINE):
        if part.strip():
            pages = parts[part.strip(" *")] = []
        pages.append(reference_of(ROOT / target) or target)
    for part, pages in parts.items():
        source[0] += "\n".join(["\n```{toctree}", ":hidden:", f":caption: {part}", *pages, "```\n"])


def add_index(app: Sphinx, failure: Exception | None) -> None:
    if failure is None:
        shutil.copy(app.outdir / f"{app.config.root_doc}.html", app.outdir / "index.html")


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_contents)
    app.connect("build-finished", add_index)
