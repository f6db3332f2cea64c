ui_sources += files(
  'analysis.c',
  'byte-picture.c',
  'document.c',
  'line-pane.c',
  'lines-tab.c',
  'request.c',
  'summary-grid.c',
  'thread-lanes.c',
)
ui_sources += gnome.compile_resources('c2c-resources', 'c2c.gresource.xml', c_name: 'kvs_c2c')
