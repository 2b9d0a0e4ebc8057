"""What the tests of installing share: a user's shell, and a user's Python program."""

import os
import subprocess

PYTHON_PROGRAM = """
import numpy, polyad
random = numpy.random.default_rng(0)
mixing = random.standard_normal((3, 3))
ica = polyad.ICA().fit(random.laplace(size=(9000, 3)) @ mixing.T)
print(polyad.amari_index(ica.components_, mixing))
"""


def environment(**variables):
    """One that does not lead to the checkout's own build."""
    return {k: v for k, v in os.environ.items() if k != "PYTHONPATH"} | variables


def shell(command, **variables):
    return subprocess.check_output(command, shell=True, env=environment(**variables), text=True)
