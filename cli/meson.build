mpi = dependency('mpi', language: 'c', required: get_option('mpi'))

polyad_command = executable(
  'polyad',
  files(
    'commands/arguments.c',
    'commands/ica.c',
    'formats/cells.c',
    'formats/dialect.c',
    'formats/number.c',
    'formats/preamble.c',
    'formats/recording.c',
    'formats/recording_source.c',
    'formats/table.c',
    'formats/time_axis.c',
    'main.c',
    'report/ica_summary.c',
    'report/trust_summary.c',
    mpi.found() ? 'workers/mpi.c' : 'workers/alone.c',
  ),
  include_directories: include_directories('..'),
  dependencies: [polyad_dep, jansson, math, mpi],
  install: true,
  install_rpath: get_option('prefix') / get_option('libdir'),
)
