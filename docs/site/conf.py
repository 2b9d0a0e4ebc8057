"""Sphinx's settings. The sources are the checkout itself, so that links are the same in both."""

import sys
from pathlib import Path

import polyad

sys.path.insert(0, str(Path(__file__).parent))

project = "Polyad"
release = polyad.__version__
root_doc = "README"
include_patterns = ["*.md", "docs/*.md", "docs/reference/*.rst"]
exclude_patterns = [".*", "build*", "dist"]

extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "c_reference",
    "completeness",
    "contents",
    "links",
    "python_reference",
]
myst_heading_anchors = 4
smartquotes_action = "D"  # dashes only, since a prime is a transpose

default_role = "py:obj"
autodoc_typehints = "none"  # the docstrings give the types in words
autodoc_inherit_docstrings = False
napoleon_google_docstring = False
napoleon_custom_sections = [("Attributes", "params_style")]  # which takes several names at once
napoleon_use_rtype = False
toc_object_entries_show_parents = "hide"
c_maximum_signature_line_length = 80

html_theme = "furo"
html_title = f"Polyad {release}"
html_show_copyright = html_copy_source = False
html_static_path = ["site.css"]
html_css_files = ["site.css"]
