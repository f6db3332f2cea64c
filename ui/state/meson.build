state_deps = [kvmscope_dep, dependency('cairo', include_type: 'system')]
state_library = static_library('kvmscope-state',
  'describe.c',
  'document.c',
  'hits.c',
  'lane-settings.c',
  'palette.c',
  'trace-paths.c',
  'view-marks.c',
  'view-moves.c',
  'view-state.c',
  'worker.c',
  'workspace-keys.c',
  'workspace-read.c',
  'workspace-restore.c',
  'workspace-write.c',
  dependencies: state_deps,
)
state_dep = declare_dependency(link_with: state_library, dependencies: state_deps)
