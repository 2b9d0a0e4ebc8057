test_sources = files(
  'decomp/cp.c',
  'decomp/cp_checks.c',
  'decomp/diagonalize.c',
  'decomp/eigenpairs.c',
  'decomp/eigenpairs_complete.c',
  'decomp/parafac2.c',
  'decomp/rank_one.c',
  'decomp/stacks.c',
  'decomp/congruence.c',
  'decomp/joint_diagonalize.c',
  'decomp/notes.c',
  'decomp/symmetric_cp.c',
  'decomp/symmetric_cp_defaults.c',
  'decomp/symmetric_cp_of_samples.c',
  'decomp/tucker.c',
  'ica/adaptive.c',
  'ica/complex_samples.c',
  'ica/everyday.c',
  'ica/from_samples.c',
  'ica/measures.c',
  'ica/methods.c',
  'ica/noise.c',
  'ica/notes.c',
  'ica/overcomplete.c',
  'ica/records.c',
  'ica/runs.c',
  'ica/screening.c',
  'ica/sobi.c',
  'ica/stability.c',
  'ica/storage.c',
  'ica/trust.c',
  'ica/units.c',
  'ica/whiten.c',
  'ica/whitening.c',
  'ica/workers.c',
  'tensor/accumulator.c',
  'tensor/arithmetic.c',
  'tensor/copy.c',
  'tensor/cumulant_properties.c',
  'tensor/einsum.c',
  'tensor/entries.c',
  'tensor/entrywise.c',
  'tensor/extremes.c',
  'tensor/files.c',
  'tensor/interruption.c',
  'tensor/left_out.c',
  'tensor/linalg.c',
  'tensor/npy_blocks.c',
  'tensor/products.c',
  'tensor/random.c',
  'tensor/runtime.c',
  'tensor/scales.c',
  'tensor/statistics.c',
  'tensor/symmetric.c',
  'tensor/symmetric_infinities.c',
  'tensor/symmetric_listing.c',
  'tensor/symmetric_stacks.c',
  'tensor/threads.c',
  'tensor/unfold.c',
  'tensor/views.c',
  'tensor/workers.c',
)
# The library does not export this, and no test can give itself a real quota.
test_sources += files('../tensor/base/quota.c')
test_arguments = ['-DSHARED_DATA="@0@"'.format(meson.project_source_root() / '../shared/data')]
test_dependencies = [criterion, math, dependency('threads')]
if has_command
  test_sources += files('cli/command.c', 'cli/ica.c', 'cli/large.c', 'cli/tables.c')
  test_arguments += '-DPOLYAD_COMMAND="@0@"'.format(polyad_command.full_path())
  test_dependencies += command_dependencies[0]
  if mpi.found()
    test_arguments += '-DMPI_LAUNCHER="@0@"'.format(find_program('mpirun').full_path())
  endif
endif

is_emulated = meson.has_external_property('emulator')
if is_emulated
  test_arguments += '-DEMULATOR="@0@"'.format(meson.get_external_property('emulator'))
endif

# Criterion's macros use the extensions that -Wpedantic rejects.
support = declare_dependency(
  link_with: static_library(
    'support',
    files(
      'support/expect.c',
      'support/powers.c',
      'support/resources.c',
      'support/signals.c',
      'support/tensors.c',
    ),
    c_args: test_arguments + ['-Wno-pedantic'],
    include_directories: private_includes,
    dependencies: criterion,
  ),
  sources: is_emulated ? files('support/emulated.c') : [],
  compile_args: test_arguments + ['-Wno-pedantic'],
  include_directories: private_includes,
  dependencies: test_dependencies,
)
test_programs = {
  'results': executable('polyad-tests', test_sources, dependencies: [support, polyad_dep]),
  'gate': executable(
    'polyad-gate',
    files('tensor/gate.c'),
    objects: libpolyad.extract_all_objects(recursive: false),
    link_with: kernel_libraries,
    dependencies: [support, library_dependencies],
  ),
  'faults': executable(
    'polyad-faults',
    files('faults/allocation.c', 'faults/cp_checks.c', 'faults/decomp.c', 'faults/eigen.c', 'faults/ica.c', 'faults/linalg.c', 'faults/parafac2.c', 'faults/tensor.c', 'faults/tucker.c'),
    objects: libpolyad.extract_all_objects(recursive: false),
    link_with: kernel_libraries,
    link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=free',
    dependencies: [support, library_dependencies],
  ),
}

foreach name, program : test_programs
  test(
    name,
    program,
    args: [
      ['--jobs', '0'], # one for each core
      '--tap=@0@/meson-logs/@1@.tap'.format(meson.global_build_root(), name),
    ],
    depends: has_command ? [polyad_command] : [],
    # Otherwise Criterion passes a test in which a sanitizer found a fault.
    env: {
      'ASAN_OPTIONS': 'abort_on_error=1:allocator_may_return_null=1',
      'UBSAN_OPTIONS': 'halt_on_error=1:abort_on_error=1:print_stacktrace=1',
    },
    timeout: is_emulated ? 7200 : 1800, # under sanitizers, on a busy machine
  )
endforeach
openmp = dependency('openmp', required: false)
if openmp.found()
  test(
    'openmp_host',
    executable(
      'openmp-host',
      'tensor/openmp_host.c',
      include_directories: private_includes,
      dependencies: [polyad_dep, openmp],
    ),
    env: {'OMP_PROC_BIND': 'true'},
  )
endif
if get_option('default_library') == 'shared'
  test(
    'unloading_host',
    executable(
      'unloading-host',
      'tensor/unloading_host.c',
      include_directories: public_includes,
      dependencies: [dependency('dl'), dependency('threads')],
    ),
    args: libpolyad,
  )
endif
foreach name, program : examples
  test(name, program)
endforeach
