ica_sources = files(
  'fit.c',
  'methods.c',
  'model.c',
  'spectrum.c',
  'storage.c',
  'whitening.c',
)
install_subdir('include/polyad', install_dir: get_option('includedir'))
