foreach name : ['arithmetic', 'small']
  executable(
    name,
    name + '.c',
    include_directories: '..',
    dependencies: [polyad_dep, math],
    build_by_default: false,
  )
endforeach
if has_command
  executable('read', 'read.c', dependencies: command_dep, build_by_default: false)
endif

if get_option('python') != ''
  shared_module(
    'stopwatch',
    custom_target(
      input: 'make_stopwatch.py',
      output: 'stopwatch.c',
      command: [python, '@INPUT@', '@OUTPUT@'],
      depends: libpolyad, # which follows the headers
    ),
    name_prefix: '',
    c_args: '-Wno-pedantic', # dlsym gives functions as data
    include_directories: [public_includes, '..'],
    dependencies: cc.find_library('dl', required: false),
    build_by_default: false,
  )
endif
