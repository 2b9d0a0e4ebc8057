examples = {}
foreach name : ['cp_als', 'decompose', 'demo', 'tensor_algebra']
  examples += {name: executable(name, name + '.c', dependencies: [polyad_dep, math])}
endforeach
