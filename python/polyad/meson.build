python.extension_module(
  '_core',
  extension_sources,
  # Python's headers set these themselves.
  c_args: ['-U_XOPEN_SOURCE', '-isystem', numpy_headers.stdout().strip(), '-Wno-pedantic'],
  include_directories: include_directories('../..'),
  dependencies: [polyad_dep, python.dependency(include_type: 'system')],
  install: true,
  install_tag: 'python-runtime',
  subdir: 'polyad',
)

# The copies make the package importable from the build folder.
foreach name : [
  '__init__.py',
  '_arrays.py',
  '_core.pyi',
  '_decompositions.py',
  '_estimator.py',
  '_ica.py',
  '_measures.py',
  '_products.py',
  '_results.py',
  '_runtime.py',
  '_statistics.py',
  '_symmetric.py',
  'py.typed',
]
  python.install_sources(name, subdir: 'polyad', install_tag: 'python-runtime')
  import('fs').copyfile(name)
endforeach
