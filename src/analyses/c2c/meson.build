layer_sources = files(
  'address-spaces.c',
  'binary.c',
  'blocks.c',
  'columns.c',
  'contention.c',
  'line-details.c',
  'line-query.c',
  'mem-flags.c',
  'memory.c',
  'numbering.c',
  'ranking.c',
  'sharing.c',
  'summary.c',
  'symbols.c',
  'topology.c',
)
layer_deps = [
  dependency('libdw', include_type: 'system'),
  dependency('libelf', include_type: 'system'),
]
