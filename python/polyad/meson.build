python.extension_module(
  '_polyad',
  extension_c,
  c_args: [
    '-U_XOPEN_SOURCE', # Python's headers set it themselves
    # A small call is mostly Python's own functions, and clearing structs, which libc does faster.
    ['-DNDEBUG', '-fno-plt', '-fno-builtin-memset'],
    ['-isystem', numpy_headers.stdout().strip(), '-DNPY_NO_DEPRECATED_API=NPY_1_7_API_VERSION'],
    # Without C's line numbers, tracebacks confuse equal lines of different included files.
    ['-DCYTHON_CLINE_IN_TRACEBACK=1', '-DCYTHON_CLINE_IN_TRACEBACK_RUNTIME=0'],
    # A declaration in libpolyad/ that differs from the header's must not compile.
    '-Werror=implicit-function-declaration',
    '-Werror=incompatible-pointer-types',
    '-Werror=int-conversion',
    # Cython's own code does not keep to these.
    ['-Wno-pedantic', '-Wno-shadow'],
  ],
  dependencies: [polyad_dep, python.dependency(include_type: 'system')],
  install: true,
  install_tag: 'python-runtime',
  subdir: 'polyad',
)

custom_target(
  input: extension_source,
  output: '_polyad.pyi',
  command: [python, make_stub, '@INPUT@', '@OUTPUT@'],
  depend_files: make_stub,
  depends: extension_c, # which follows the included files
  install: true,
  install_dir: python.get_install_dir(subdir: 'polyad'),
  install_tag: 'python-runtime',
)

# The copies make the package importable from the build folder.
foreach name : [
  '__init__.py',
  '_arrays.py',
  '_estimator.py',
  '_ica.py',
  '_mne.py',
  '_mne_model.py',
  '_notes.py',
  '_plots.py',
  '_progress.py',
  '_rows.py',
  '_summary.py',
  '_threads.py',
  'py.typed',
]
  python.install_sources(name, subdir: 'polyad', install_tag: 'python-runtime')
  import('fs').copyfile(name)
endforeach
