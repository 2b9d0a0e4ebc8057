decomp_sources = files(
  'canonical.c',
  'diagonalize/criterion.c',
  'diagonalize/diagonalize.c',
  'diagonalize/jacobi.c',
  'diagonalize/stack.c',
  'solvers/monitor.c',
  'solvers/quasi_newton.c',
  'solvers/rotations.c',
)
install_subdir('include/polyad', install_dir: get_option('includedir'))
