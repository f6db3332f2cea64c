library_sources += files(
  'describe.c',
  'filter.c',
  'list.c',
  'print-process.c',
  'printer.c',
  'rows.c',
  'search.c',
  'select.c',
  'viewport.c',
)
cli_sources += files('command.c')

printing_dep = dependency('libtraceevent', include_type: 'system')
helper_sources += files('child/parent.c', 'child/plugins.c', 'child/serve.c')
helper_deps += [printing_dep, dependency('dl')]

subdir('python')
