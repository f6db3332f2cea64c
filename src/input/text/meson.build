layer_sources += files(
  'events.c',
  'lines.c',
  'pattern.c',
  'prefix.c',
  'remarks.c',
  'scan.c',
  'text.c',
  'threads.c',
  'words.c',
)
