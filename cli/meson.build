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
    'formats/table.c',
    'main.c',
    'report/ica_summary.c',
  ),
  include_directories: include_directories('..'),
  dependencies: [polyad_dep, jansson, math],
  install: true,
  install_rpath: get_option('prefix') / get_option('libdir'),
)
