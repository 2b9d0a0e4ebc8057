executable('small', 'small.c', include_directories: '..', dependencies: polyad_dep, build_by_default: false)
if has_command
  executable('read', 'read.c', dependencies: command_dep, build_by_default: false)
endif
