layer_sources = files(
  'perfetto.c',
  'table-writer.c',
  'table.c',
)
