layer_sources = files(
  'group-names.c',
  'guest-tables.c',
  'histogram-table.c',
  'html.c',
  'interrupt-tables.c',
  'perfetto.c',
  'statistics-table.c',
  'table-cells.c',
  'table-text.c',
  'table-writer.c',
  'table.c',
  'time-tables.c',
)
