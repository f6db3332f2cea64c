printing_dep = dependency('libtraceevent', include_type: 'system')
helper_deps = [printing_dep, dependency('libtracecmd', include_type: 'system'), dependency('dl')]
helper_sources = files(
  'formats.c',
  'libtracecmd.c',
  'main.c',
  'match.c',
  'parent.c',
  'plugins.c',
  'records.c',
  'serve.c',
)

subdir('python')
