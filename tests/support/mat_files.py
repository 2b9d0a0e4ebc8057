"""Writers of the MAT files that scipy cannot write: version 7.3, and objects in version 5."""

import io
import struct
from pathlib import Path

import h5py
import numpy as np
from scipy import sparse
from scipy.io import savemat

HANDLE = object()  # stands for a function handle
CLASSES = {"float64": "double", "float32": "single", "complex128": "double", "bool": "logical"}


def records(**fields):
    """A struct of 1 x n, from a list for each field."""
    rows = list(zip(*fields.values(), strict=True))
    array = np.empty((1, len(rows)), [(name, object) for name in fields])
    for i, row in enumerate(rows):
        array[0, i] = row
    return array


def cell(*values):
    array = np.empty((1, len(values)), object)
    for i, value in enumerate(values):
        array[0, i] = value
    return array


def save73(path, variables, class_type=np.bytes_):
    """With the default, a class's name has no zero byte after it, as hdf5storage writes it."""
    count = iter(range(1 << 30))

    def references(values):
        made = [put(file["#refs#"], str(next(count)), value).ref for value in values.T.flat]
        return np.array(made, h5py.ref_dtype).reshape(values.T.shape)

    def put(group, name, value):
        if value is HANDLE:
            node, kind = group.create_group(name), "function_handle"
            put(node, "function", "sin")
        elif isinstance(value, dict):
            node, kind = group.create_group(name), "struct"
            for field, member in value.items():
                put(node, field, member)
            order = cell(*(np.frombuffer(field.encode(), "S1") for field in value))[0]
            node.attrs.create("MATLAB_fields", order, dtype=h5py.vlen_dtype("S1"))
        elif sparse.issparse(value):
            node, kind = group.create_group(name), "double"
            node["data"], node["ir"], node["jc"] = value.data, value.indices, value.indptr
            node.attrs["MATLAB_sparse"] = np.uint64(value.shape[0])
        elif isinstance(value, str):
            codes = np.frombuffer(value.encode("utf-16le"), "u2")
            node, kind = group.create_dataset(name, data=codes[:, None]), "char"
        elif (value := np.atleast_2d(value)).dtype.names:
            node, kind = group.create_group(name), "struct"
            for field in value.dtype.names:
                node[field] = references(value[field])
        elif value.dtype == object:
            node, kind = group.create_dataset(name, data=references(value)), "cell"
        elif value.size == 0:
            node, kind = group.create_dataset(name, data=np.uint64(value.shape)), "double"
            node.attrs["MATLAB_empty"] = np.uint8(1)
        else:
            kind = CLASSES.get(value.dtype.name, value.dtype.name)
            if value.dtype.kind == "c":
                value = value.view([("real", "f8"), ("imag", "f8")])
            node = group.create_dataset(
                name, data=np.uint8(value.T) if kind == "logical" else value.T
            )
        node.attrs["MATLAB_class"] = class_type(kind)
        return node

    with h5py.File(path, "w", userblock_size=512) as file:
        file.create_group("#refs#")
        for name, value in variables.items():
            put(file, name, value)
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def element(kind, content):
    return struct.pack("<II", kind, len(content)) + content + bytes(-len(content) % 8)


def plain(name, value):
    stream = io.BytesIO()
    savemat(stream, {name: value})
    return stream.getvalue()[128:]


def array(kind, name, *parts):
    shape = b"" if kind == 17 else element(5, struct.pack("<ii", 1, 1))
    flags = element(6, struct.pack("<II", kind, 0))
    return element(14, flags + shape + element(1, name.encode()) + b"".join(parts))


def datetime(name=""):
    reference = plain("r", np.uint32([[0xDD000000, 2, 1, 1, 1, 1]]).T)
    return array(17, name, element(1, b"MCOS"), element(1, b"datetime"), reference)


def handle(name=""):
    return array(16, name, plain("f", {"function": "sin"}))


def structure(name, **fields):
    names = b"".join(field.encode().ljust(32, b"\0") for field in fields)
    return array(2, name, struct.pack("<HHi", 5, 4, 32), element(1, names), *fields.values())


def save5(path, variables):
    Path(path).write_bytes(b"MATLAB 5.0 MAT-file".ljust(124) + b"\0\1IM" + b"".join(variables))
