layer_sources = files(
  'binary.c',
  'blocks.c',
  'columns.c',
  'contention.c',
  'facts.c',
  'line-query.c',
  'memory.c',
  'numbering.c',
  'open-line.c',
  'ranking.c',
  'sharing.c',
  'spaces.c',
  'summary.c',
  'symbols.c',
  'topology.c',
)
layer_deps = [
  dependency('libdw', include_type: 'system'),
  dependency('libelf', include_type: 'system'),
]
