examples = {}
foreach name : ['demo']
  examples += {name: executable(name, name + '.c', dependencies: [polyad_dep, math])}
endforeach
