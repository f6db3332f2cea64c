library_sources += files(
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
library_deps += [
  dependency('libdw', include_type: 'system'),
  dependency('libelf', include_type: 'system'),
]
cli_sources += files('command.c')
