helper_deps += [
  dependency('libtraceevent', include_type: 'system'),
  dependency('libtracecmd', include_type: 'system'),
]
helper_sources += files('formats.c', 'libtracecmd.c', 'main.c')
