packaging_tests = {
  'count_results': [],
  'install': [cli, helper],
  'manuals': [cli],
  'german': [cli, helper, translations],
}
if get_option('gui')
  packaging_tests += {
    'desktop': [cli, desktop_file, metainfo_file, mime_file],
    'manuals': [cli, gui],
    'german_window': [ui_test_defaults['depends'], translations],
  }
endif

packaging_env = test_env
packaging_env.prepend('PYTHONPATH', meson.project_source_root() / 'tests' / 'ui')

foreach name, needed : packaging_tests
  test(name, find_program('test_@0@.py'.format(name)),
    env: packaging_env,
    depends: needed,
    timeout: 900,
    # The install test builds everything anew, so it starts first.
    priority: name == 'install' ? 10 : 0,
    suite: 'packaging',
  )
endforeach
