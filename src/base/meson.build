library_sources += files(
  'error.c',
  'job.c',
  'notes.c',
  'output.c',
  'parallel.c',
  'paths.c',
  'text.c',
  'units.c',
)
