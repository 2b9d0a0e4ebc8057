foreach name : ['audio', 'brainvision', 'edf', 'mat', 'model', 'npy', 'table', 'words']
  executable(
    name,
    files(name + '.c', 'fuzz.c'),
    dependencies: command_dep,
    link_args: '-fsanitize=fuzzer',
  )
endforeach
