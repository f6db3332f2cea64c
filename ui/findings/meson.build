ui_sources += files(
  'analysis.c',
  'evidence.c',
  'findings-pane.c',
  'page-export.c',
)
