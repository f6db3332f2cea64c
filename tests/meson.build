tsan_options = [
  'halt_on_error=1',
  # The pool's threads outlive main (), and each run would wait a second for them.
  'atexit_sleep_ms=0',
  # The detector sees only some of the calls on GTK's own pthread mutexes.
  'report_mutex_bugs=0',
  'detect_deadlocks=0',
  'suppressions="@0@"'.format(meson.current_source_dir() / 'races/tsan.supp'),
]
test_env = environment({
  'KVS_TEST_BUILD_DIR': meson.project_build_root(),
  'KVS_TEST_SOURCE_DIR': meson.project_source_root(),
  # GLib has no frame pointers, so a longer stack of an allocation would show no more.
  'ASAN_OPTIONS': 'malloc_context_size=3',
  'G_DEBUG': 'fatal-criticals',
  'G_SLICE': 'always-malloc',
  'LC_ALL': 'C.UTF-8',
  'TSAN_OPTIONS': ':'.join(tsan_options),
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
})
test_defaults = { 'env': test_env, 'depends': [cli, helper], 'timeout': 300 }
# For a target with none of the product in it, where AddressSanitizer would only cost time.
unsanitized = get_option('b_sanitize').contains('address') ? ['b_sanitize=none'] : []

subdir('support')
subdir('readers')
subdir('text')
subdir('arch')
subdir('core')
subdir('layers')
subdir('bench')
subdir('cli')
subdir('events')
subdir('c2c')
subdir('findings')
subdir('record')
subdir('fuzz')
if get_option('gui')
  subdir('ui')
endif
subdir('packaging')
if get_option('b_sanitize') == 'thread'
  subdir('races')
endif
