ica_sources = files(
  'fit.c',
  'measures/beamformers.c',
  'measures/bounds.c',
  'measures/matrices.c',
  'measures/mixing_error.c',
  'measures/quality.c',
  'methods/complex.c',
  'methods/methods.c',
  'methods/real.c',
  'model.c',
  'signal_subspace.c',
  'spectrum.c',
  'storage.c',
  'trust.c',
  'whitening.c',
)
install_subdir('include/polyad', install_dir: get_option('includedir'))
