gnome = import('gnome')

gtk_deps = [
  dependency('gtk4', version: '>= 4.8', include_type: 'system'),
  dependency('libadwaita-1', version: '>= 1.2', include_type: 'system'),
  declare_dependency(compile_args: [
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
    '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  ]),
]
gtk_pch = meson.project_source_root() / 'build-aux/pch/gtk-pch.h'

# The two lowest layers of the window are libraries of their own, so a call upwards does not link.
subdir('state')
subdir('widgets')
ui_deps = [widgets_dep]

ui_sources = files(
  'analysis.c',
  'application.c',
  'sidebar/cause-facts.c',
  'sidebar/causes.c',
  'sidebar/distribution.c',
  'sidebar/exit-pane.c',
  'sidebar/histogram-chart.c',
  'sidebar/histogram-pane.c',
  'sidebar/interrupt-facts.c',
  'sidebar/span-facts.c',
  'sidebar/span-parts.c',
  'tabs/compare-charts.c',
  'tabs/compare-tab.c',
  'tabs/grouping-choice.c',
  'tabs/guest-tasks-tab.c',
  'tabs/interrupts.c',
  'tabs/preemptors-tab.c',
  'tabs/query-tab.c',
  'tabs/report-tab.c',
  'tabs/slowest-tab.c',
  'tabs/tab-export.c',
  'tabs/tab.c',
  'tabs/vcpus-tab.c',
  'tabs/wakeups.c',
  'timeline/arrows.c',
  'timeline/drawing.c',
  'timeline/image.c',
  'timeline/lane-painter.c',
  'timeline/lanes-arrange.c',
  'timeline/lanes-input.c',
  'timeline/lanes-menu.c',
  'timeline/lanes.c',
  'timeline/legend.c',
  'timeline/overlays.c',
  'timeline/overview.c',
  'timeline/pick.c',
  'timeline/plot-durations.c',
  'timeline/plot-rates.c',
  'timeline/plot.c',
  'timeline/raster.c',
  'timeline/row-reader.c',
  'timeline/row-titles.c',
  'timeline/rows.c',
  'timeline/ruler.c',
  'timeline/scene-painter.c',
  'timeline/scene.c',
  'timeline/texts.c',
  'timeline/tooltip.c',
  'window/filter-bar.c',
  'window/scope-bar.c',
  'window/settings.c',
  'window/trace-view-actions.c',
  'window/trace-view-timeline.c',
  'window/trace-view.c',
  'window/window-actions.c',
  'window/window-guests.c',
  'window/window-live.c',
  'window/window-notes.c',
  'window/window-preview.c',
  'window/window-recent.c',
  'window/window-workspace.c',
  'window/window.c',
)
ui_sources += gnome.compile_resources('resources', 'resources.xml', c_name: 'kvs')

schema = files(app_id + '.gschema.xml')
compiled_schema = gnome.compile_schemas(build_by_default: true, depend_files: schema)
install_data(schema, install_dir: get_option('datadir') / 'glib-2.0' / 'schemas')
gnome.post_install(glib_compile_schemas: true)

foreach name : analyses
  subdir(name)
endforeach

# Whole, because nothing refers to the resources by name.
ui_dep = declare_dependency(
  link_whole: static_library('kvmscope-ui', ui_sources, c_pch: gtk_pch, dependencies: ui_deps),
  dependencies: ui_deps,
)
gui_sources = files('main.c')
