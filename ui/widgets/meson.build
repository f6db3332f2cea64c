widgets_deps = [state_dep, gtk_deps]
widgets_library = static_library('kvmscope-widgets',
  'facts.c',
  'files.c',
  'prompt.c',
  'report-choice.c',
  'scroll-area.c',
  'split.c',
  'style.c',
  'table-grid.c',
  'table-layout.c',
  'table-row.c',
  'table-view.c',
  c_pch: gtk_pch,
  dependencies: widgets_deps,
)
widgets_dep = declare_dependency(link_with: widgets_library, dependencies: widgets_deps)
