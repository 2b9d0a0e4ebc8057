"""What the compiled module shows of itself, and what it holds on to."""

import ast
import dataclasses
import errno
import inspect
import pydoc
import sys
from pathlib import Path

import numpy as np
import polyad
import pytest
from numpy.testing import assert_allclose

from support import mixture

X = mixture()[0]
PACKED = polyad.SymmetricTensor.from_powers(np.eye(3), 4, [3, 2, 1])


def test_help_shows_the_names_of_types():
    for function in (polyad.cp, polyad.SymmetricTensor.contract, polyad.ICA.fit):
        text = pydoc.render_doc(function, renderer=pydoc.plaintext)
        assert "ArrayLike" in text
        assert "_SupportsArray" not in text


def test_the_stub_has_each_function_as_it_is():
    stub = ast.parse(Path(polyad.__file__).with_name("_polyad.pyi").read_text())
    scopes = [(polyad._polyad, stub)]
    scopes += [(getattr(polyad._polyad, n.name), n) for n in stub.body if type(n) is ast.ClassDef]
    for scope, node in scopes:
        declared = {n.name: n.args for n in node.body if type(n) is ast.FunctionDef}
        for name, member in vars(scope).items():
            if type(member) is type(polyad.cp):
                listed = [*declared[name].args, declared[name].vararg, *declared[name].kwonlyargs]
                assert [a.arg for a in listed if a] == list(inspect.signature(member).parameters)
    assert len(scopes) > 10


@pytest.mark.parametrize(
    "call",
    [
        lambda: polyad.hosvd(PACKED),
        lambda: polyad.hoevd(PACKED),
        lambda: polyad.cp(PACKED, 3),
        lambda: polyad.diagonalize(PACKED),
        lambda: polyad.eigenpairs(PACKED),
        lambda: polyad.ICA().fit(X).report_,
    ],
)
def test_each_field_of_a_result_is_filled(call):
    result = call()
    assert [f.name for f in dataclasses.fields(result) if not hasattr(result, f.name)] == []


def test_operands_widen_more_than_once():
    x, u = np.arange(6, dtype="f4").reshape(2, 3), np.arange(9.0).reshape(3, 3)
    v = np.array([1j, 2, 3], "c8")
    product = polyad.einsum("ij,jk,k", x, u, v)
    assert product.dtype == "c16"
    assert_allclose(product, x @ u @ v)


def test_a_call_lets_go_of_its_arguments():
    x, out = np.ones((3, 3, 3)), np.ones((3, 3, 3))

    def progress(*_):
        raise KeyError

    before = [sys.getrefcount(held) for held in (x, out, progress)]
    polyad.permute(x, (2, 1, 0), out)
    with pytest.raises(ValueError, match="mode"):
        polyad.mode_products(x, [np.eye(3, dtype=complex)], [3], out)
    with pytest.raises(KeyError):
        polyad.cp(x + np.eye(3), 2, progress=progress)
    assert [sys.getrefcount(held) for held in (x, out, progress)] == before


def test_a_file_s_exception_follows_the_system_s_number():
    ica = polyad.ICA().fit(X)
    Path("file").touch()
    with pytest.raises(NotADirectoryError) as caught:
        polyad.ICA.load("file/model")
    assert caught.value.errno == errno.ENOTDIR
    ica.save("No such file or directory")
    Path("No such file or directory/model.txt").write_text("something else\n")
    with pytest.raises(ValueError, match=r"model\.txt"):
        polyad.ICA.load("No such file or directory")
