project(
  'polyad',
  'c',
  version: '0.2.0',
  meson_version: '>=1.0',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=3'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_DEFAULT_SOURCE',
  '-D_XOPEN_SOURCE=700',
  '-D_FILE_OFFSET_BITS=64',
  '-fno-math-errno',
  '-Wshadow',
  '-Wvla',
  '-Wstrict-prototypes',
  '-Wmissing-prototypes',
  '-Wno-missing-field-initializers',
  language: 'c',
)

if host_machine.system() == 'darwin'
  add_project_arguments('-D_DARWIN_C_SOURCE', language: 'c') # its name for _DEFAULT_SOURCE
endif
# Only the kernels may fuse a product with a sum. gcc keeps to that in standard C.
if cc.get_id() != 'gcc'
  add_project_arguments('-ffp-contract=off', language: 'c')
endif

if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

math = cc.find_library('m')
library_dependencies = [
  math,
  dependency('dl'),
  dependency('threads'),
  dependency('openblas', include_type: 'system'),
  dependency('lapacke', include_type: 'system'),
]
public_includes = include_directories('tensor/include', 'decomp/include', 'ica/include')
private_includes = [public_includes, include_directories('.')]

subdir('tensor')
subdir('decomp')
subdir('ica')

# A tensor is a struct of 300 bytes. Tuned for no processor, gcc clears and copies it with string
# instructions, whose start takes longer than a small operation does.
tuning_flags = cc.get_supported_arguments('-mtune=znver2', '-fno-semantic-interposition')

libpolyad = library(
  'polyad',
  tensor_sources + decomp_sources + ica_sources,
  c_args: kernel_set_flags + tuning_flags + ['-DPD_VERSION="@0@"'.format(meson.project_version())],
  link_args: resident_flags,
  link_whole: kernel_libraries,
  include_directories: private_includes,
  dependencies: library_dependencies,
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  soversion: '0.2', # options and results grow with each minor release
  install: true,
)
polyad_dep = declare_dependency(link_with: libpolyad, include_directories: public_includes)
meson.override_dependency('polyad', polyad_dep)
import('pkgconfig').generate(
  libpolyad,
  description: 'Tensor algebra and independent component analysis',
)
subdir('install/cmake')

command_dependencies = []
has_command = true
foreach name : ['jansson', 'sndfile', 'matio', 'hdf5', 'zlib', 'iconv']
  command_dependencies += dependency(name, required: get_option('cli'), include_type: 'system')
  has_command = has_command and command_dependencies[-1].found()
endforeach
if has_command
  subdir('cli')
endif
if get_option('python') != ''
  subdir('python')
endif
if get_option('fuzz')
  subdir('tests/fuzz')
elif not meson.is_subproject()
  subdir('bench')
  subdir('docs/examples')
  criterion = dependency('criterion', required: get_option('tests'), include_type: 'system')
  if criterion.found()
    subdir('tests')
  endif
endif
