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
