# Meson's own cmake module would need CMake in order to write these.
cmake_folder = get_option('libdir') / 'cmake' / 'polyad'
installed_folder = get_option('prefix') / cmake_folder
cmake_values = {
  'VERSION': meson.project_version(),
  'MAJOR': meson.project_version().split('.')[0],
  'POINTER_BYTES': cc.sizeof('void *'),
  'KIND': get_option('default_library') == 'static' ? 'STATIC' : 'SHARED',
  'FILE': import('fs').name(libpolyad.full_path()),
  'FOLDER': installed_folder,
  'HEADERS': get_option('prefix') / get_option('includedir'),
}
foreach name : ['polyad-config.cmake', 'polyad-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: cmake_values,
    install_dir: cmake_folder,
    install_tag: 'devel',
  )
endforeach
