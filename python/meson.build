python = import('python').find_installation(get_option('python'), pure: false)
numpy_headers = run_command(python, '-c', 'import numpy; print(numpy.get_include())', check: true)

extension_sources = files(
  'extension/arguments.c',
  'extension/decompositions.c',
  'extension/ica.c',
  'extension/measures.c',
  'extension/module.c',
  'extension/products.c',
  'extension/results.c',
  'extension/running.c',
  'extension/statistics.c',
  'extension/symmetric.c',
)
subdir('polyad')
