kernel_sets = {'baseline': []}
kernel_set_flags = []
if host_machine.cpu_family() == 'x86_64'
  kernel_sets += {
    'avx2': ['-mavx2', '-mfma'],
    'avx512': [
      '-mavx512f',
      '-mavx512dq',
      '-mavx512vl',
      '-mavx512bw',
      '-mfma',
      '-mprefer-vector-width=512',
    ],
  }
  kernel_set_flags += '-DPD_X86_KERNELS'
endif

# Bytes in a real part, and parts in an entry.
kernel_types = {'f32': [4, 1], 'f64': [8, 1], 'c64': [4, 2], 'c128': [8, 2]}

# Sanitized fits of EEG spend their time in the f32 kernels, and are three times slower at -O1.
is_sanitized = get_option('b_sanitize') != 'none' and not get_option('fuzz')

kernel_libraries = []
foreach set, set_flags : kernel_sets
  foreach type, layout : kernel_types
    kernel_libraries += static_library(
      set + '_' + type,
      ['table.c'] + (layout[0] == 8 ? ['lane_matrices.c'] : []),
      c_args: set_flags + [
        '-ffp-contract=fast',
        '-DPD_SET=' + set,
        '-DPD_TYPE=' + type,
        '-DPD_REAL_BYTES=@0@'.format(layout[0]),
        '-DPD_PARTS=@0@L'.format(layout[1]),
      ],
      include_directories: private_includes,
      gnu_symbol_visibility: 'hidden',
      pic: true,
      override_options: is_sanitized and type == 'f32' ? ['optimization=2'] : [],
    )
  endforeach
endforeach
