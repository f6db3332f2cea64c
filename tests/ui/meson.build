# The program itself, with a way for driver.py to see its widgets.
probed_gui = executable('kvmscope-probed', gui_sources, 'probe.c', dependencies: ui_dep)
drag_source = executable('drag-source', 'drag-source.c', dependencies: ui_dep)

ui_python = find_program('python3')
ui_test_defaults = test_defaults + {
  'depends': [cli, helper, gui, probed_gui, drag_source, compiled_schema, manual],
  'timeout': 1200,
  # They are the longest, and so start first.
  'priority': 1,
}

# "races" names the cases that ThreadSanitizer runs. Between them they start every sort of work that
# the window gives to a worker.
window_tests = {
  'cache-lines': { 'depends': [workers, write_example], 'races': ['follows_the_range', 'symbols'] },
  'causes': {},
  'events': {
    'script': '../events/test_window.py',
    'depends': [python_module],
    'races': ['search_and_export', 'search_can_be_stopped', 'list_follows'],
  },
  'files': {},
  'findings': {},
  'guests': {},
  'image': {},
  'interrupts': {},
  'large': { 'depends': [bench_workload] },
  'layers': {},
  'live': { 'races': ['follows_pauses_and_saves', 'history_is_bounded'] },
  'moving': { 'races': ['hunts_a_spike', 'saves_for_a_colleague'] },
  'tables': { 'races': ['zoom_sort_export', 'compares_ranges', 'tail_of_the_histogram'] },
  'timeline': { 'races': ['clicks_an_exit', 'selects_a_range'] },
}
foreach name, details : window_tests
  args = ['-B', files(details.get('script', 'test_@0@.py'.format(name.underscorify())))]
  foreach case : get_option('b_sanitize') == 'thread' ? details.get('races', []) : []
    args += ['-k', case]
  endforeach
  test('window-' + name, ui_python,
    args: args,
    kwargs: ui_test_defaults + {
      'depends': ui_test_defaults['depends'] + details.get('depends', []),
      'suite': 'races' in details ? ['ui', 'races'] : 'ui',
    },
  )
endforeach

# These paint the timeline with no display.
test_view = static_library('test-view', 'view.c', dependencies: [ui_deps, synth_dep])
foreach name : ['arrows', 'lanes', 'moving', 'workspace']
  program = executable('test-' + name, 'test-@0@.c'.format(name), link_with: test_view, dependencies: [ui_dep, synth_dep])
  test('timeline-' + name, find_program('env'),
    args: ['LSAN_OPTIONS=suppressions="@0@"'.format(meson.current_source_dir() / 'leaks.supp'), program],
    kwargs: test_defaults,
    suite: 'core',
  )
endforeach

executable('bench-paint', 'bench-paint.c', dependencies: ui_dep, build_by_default: false)
executable('bench-window', 'bench-window.c', dependencies: ui_dep, build_by_default: false)
executable('bench-table', 'bench-table.c', 'column-view.c', dependencies: ui_dep, build_by_default: false)

# All of each library is linked, so that the build fails if any of it calls upwards.
shared_library('widgets-alone', link_whole: widgets_library, dependencies: widgets_deps)
test('window-worker',
  executable('test-worker', 'test-worker.c', link_whole: state_library, dependencies: state_deps),
  kwargs: test_defaults,
  suite: ['core', 'races'],
)
