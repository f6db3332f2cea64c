faulty_plugin = shared_module('faulty-plugin', 'faulty-plugin.c',
  name_prefix: '',
  dependencies: printing_dep,
)
events_test_defaults = test_defaults + {
  'depends': [cli, helper, python_module, faulty_plugin],
  'suite': 'events',
}

foreach name : ['list', 'command', 'plugins']
  test('events-' + name,
    executable('test-' + name, 'test-' + name + '.c',
      dependencies: name == 'command' ? synth_dep : support_dep,
      override_options: name == 'command' ? unsanitized : [],
    ),
    kwargs: events_test_defaults,
  )
endforeach

if python_dep.found()
  test('events-page', find_program('python3'), args: files('test_page.py'), kwargs: events_test_defaults)
endif
