layer_sources = files(
  'entries.c',
  'options.c',
)
