"""The manual's extensions: which comment goes with which declaration, and what they miss."""

import io
import subprocess
from pathlib import Path

import polyad
from sphinx.application import Sphinx

import c_reference
import headers

HEADER = """\
// About the file.
#ifndef SAMPLE_H
#define SAMPLE_H

// A pair.
typedef struct {
    double re, *im; // the parts, and
                    // more of them
    // Rarely used:
    int bare;
    // Above it.
    int last[3];
} polyad_pair;

// |x| and x*, as `y` is.
int polyad_one(int x);
int polyad_two(int x,
               int y);
void polyad_pair_free(polyad_pair *pair);

int polyad_bare(void);

#endif
"""


def groups():
    Path("sample.h").write_text(HEADER)
    return headers.Header(Path("sample.h").resolve()).groups


def outline(found):
    return [(group.comment, [d.signature for d in group.declarations]) for group in found]


def test_comments_go_with_their_declarations():
    found = groups()
    assert outline(found) == [
        ("About the file.\n", []),
        ("A pair.\n", ["polyad_pair"]),
        (
            "|x| and x*, as `y` is.\n",
            [
                "int polyad_one(int x)",
                "int polyad_two(int x, int y)",
                "void polyad_pair_free(polyad_pair *pair)",
            ],
        ),
        ("", ["int polyad_bare(void)"]),
    ]
    assert outline(found[1].declarations[0].members) == [
        ("the parts, and\nmore of them\n", ["double re", "double *im"]),
        ("Rarely used:\n", []),
        ("", ["int bare"]),
        ("Above it.\n", ["int last[3]"]),
    ]


def test_missing_names_and_descriptions_warn():
    Path("index.rst").write_text(
        f"Title\n=====\n\n{c_reference.describe(groups())}"
        ".. py:function:: polyad.cp(x)\n\n   Words.\n\n.. py:function:: polyad.tucker(x)\n"
    )
    Path("conf.py").write_text("extensions = ['completeness']\npolyad_library = 'sample.so'\n")
    Path("sample.c").write_text("int polyad_one, polyad_bare, polyad_undeclared;\n")
    subprocess.run(["cc", "-shared", "sample.c", "-o", "sample.so"], check=True)
    warnings = io.StringIO()
    Sphinx(".", ".", "out", "trees", "text", status=None, warning=warnings).build()

    lines = warnings.getvalue().splitlines()
    lacking = {line.split("lacks ")[1].split(":")[0] for line in lines if "lacks" in line}
    wordless = {line.split()[1] for line in lines if "no description" in line}
    others = {f"polyad.{name}" for name in polyad.__all__} - {"polyad.cp", "polyad.tucker"}
    assert lacking == {"c.polyad_undeclared", *others}
    assert wordless == {"c.polyad_bare", "polyad.tucker"}
    assert len(lines) == len(lacking) + len(wordless)
    assert '|x| and x*, as "y" is.' in Path("out/index.txt").read_text()
