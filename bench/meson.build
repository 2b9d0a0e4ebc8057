executable('small', 'small.c', dependencies: polyad_dep, build_by_default: false)
