# The program itself, with a way for driver.py to see its widgets.
probed_gui = executable('kvmscope-probed', gui_sources, 'probe.c', dependencies: ui_dep)
drag_source = executable('drag-source', 'drag-source.c', dependencies: ui_dep)

ui_python = find_program('python3')
ui_test_defaults = test_defaults + {
  'depends': [cli, helper, gui, probed_gui, drag_source, compiled_schema, manual],
  'timeout': 1200,
  'suite': 'ui',
}
threaded_ui_defaults = ui_test_defaults + { 'suite': ['ui', 'races'] }

test('window-cache-lines', ui_python,
  args: files('test_cache_lines.py'),
  kwargs: threaded_ui_defaults + { 'depends': ui_test_defaults['depends'] + [workers, write_example] },
)

test('window-large', ui_python,
  args: ['-B', files('test_large.py')],
  kwargs: ui_test_defaults + { 'depends': ui_test_defaults['depends'] + [bench_workload] },
)

foreach name : [
  'causes', 'files', 'findings', 'guests', 'image', 'interrupts', 'layers', 'live', 'moving',
  'tables', 'timeline',
]
  test('window-' + name, ui_python, args: ['-B', files('test_@0@.py'.format(name))],
    kwargs: name in ['live', 'moving', 'tables', 'timeline'] ? threaded_ui_defaults : ui_test_defaults,
  )
endforeach

# These paint the timeline with no display.
foreach name : ['arrows', 'lanes', 'moving', 'workspace']
  program = executable('test-' + name, 'test-@0@.c'.format(name), 'view.c', dependencies: [ui_dep, synth_dep])
  test('timeline-' + name, find_program('env'),
    args: ['LSAN_OPTIONS=suppressions="@0@"'.format(meson.current_source_dir() / 'leaks.supp'), program],
    kwargs: test_defaults,
    suite: 'core',
  )
endforeach

executable('bench-paint', 'bench-paint.c', dependencies: ui_dep, build_by_default: false)
executable('bench-window', 'bench-window.c', dependencies: ui_dep, build_by_default: false)
executable('bench-table', 'bench-table.c', 'column-view.c', dependencies: ui_dep, build_by_default: false)

test('events-window', ui_python,
  args: files('../events/test_window.py'),
  kwargs: threaded_ui_defaults + { 'depends': ui_test_defaults['depends'] + [python_module] },
)

# All of each library is linked, so that the build fails if any of it calls upwards.
shared_library('widgets-alone', link_whole: widgets_library, dependencies: widgets_deps)
test('window-worker',
  executable('test-worker', 'test-worker.c', link_whole: state_library, dependencies: state_deps),
  kwargs: test_defaults,
  suite: ['core', 'races'],
)
