layer_sources = files(
  'error.c',
  'job.c',
  'memory.c',
  'notes.c',
  'out-of-memory.c',
  'output.c',
  'parallel.c',
  'paths.c',
  'pool.c',
  'spill.c',
  'spill-array.c',
  'temporary-name.c',
  'text.c',
  'units.c',
)
layer_deps = [gio_dep, math_dep]
