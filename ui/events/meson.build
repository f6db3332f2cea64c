ui_sources += files(
  'analysis.c',
  'event-row.c',
  'event-view-input.c',
  'event-view.c',
  'events-tab.c',
  'exit-events.c',
  'hit-finder.c',
)
ui_sources += gnome.compile_resources('events-resources', 'events.gresource.xml', c_name: 'kvs_events')
