python = import('python').find_installation(get_option('python'), pure: false)
numpy_headers = run_command(python, '-c', 'import numpy; print(numpy.get_include())', check: true)

# The interpreter's own Cython, which need not be on the path and which finds that NumPy's .pxd.
extension_source = files('extension/_polyad.pyx')
extension_c = custom_target(
  input: extension_source,
  output: '_polyad.c',
  depfile: '_polyad.c.dep',
  command: [
    python,
    ['-m', 'cython', '--depfile', '--module-name', 'polyad._polyad'],
    ['-I', meson.current_source_dir(), '@INPUT@', '-o', '@OUTPUT@'],
  ],
)
make_stub = files('make_stub.py')
subdir('polyad')
