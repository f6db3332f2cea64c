layer_sources = files(
  'describe.c',
  'expression.c',
  'fields.c',
  'filter.c',
  'list.c',
  'print-process.c',
  'printer.c',
  'rows.c',
  'search.c',
  'select.c',
  'viewport.c',
  'where.c',
)
