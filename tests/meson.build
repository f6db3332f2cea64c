test_env = environment({
  'KVS_TEST_BUILD_DIR': meson.project_build_root(),
  'KVS_TEST_SOURCE_DIR': meson.project_source_root(),
  'G_DEBUG': 'fatal-criticals',
  'G_SLICE': 'always-malloc',
  'LC_ALL': 'C.UTF-8',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
})
test_defaults = { 'env': test_env, 'depends': [cli, helper], 'timeout': 300 }

subdir('support')
subdir('readers')
subdir('text')
subdir('arch')
subdir('core')
subdir('cli')
subdir('events')
subdir('c2c')
subdir('record')
subdir('fuzz')
if get_option('gui')
  subdir('ui')
endif
subdir('packaging')
subdir('bench')
