gnome = import('gnome')

ui_deps = [
  kvmscope_dep,
  dependency('gtk4', version: '>= 4.8', include_type: 'system'),
  dependency('libadwaita-1', version: '>= 1.2', include_type: 'system'),
  declare_dependency(compile_args: [
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
    '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  ]),
]

ui_sources = files(
  'state/view-state.c',
  'state/worker.c',
  'tabs/tab.c',
  'timeline/palette.c',
  'widgets/style.c',
)

# Each analysis adds its sources and its name: see analysis.h.
ui_analyses = []
subdir('c2c')
subdir('events')

analysis_calls = []
foreach name : ui_analyses
  analysis_calls += 'X (@0@)'.format(name)
endforeach
configure_file(
  output: 'analyses.h',
  configuration: { 'KVS_FOR_EACH_ANALYSIS(X)': ' '.join(analysis_calls) },
)

# Whole, because nothing refers to the resources by name.
ui_dep = declare_dependency(
  link_whole: static_library('kvmscope-ui', ui_sources, dependencies: ui_deps),
  dependencies: ui_deps,
)
gui_sources = files('main.c')
