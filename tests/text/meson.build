foreach name : ['dialects', 'interrupted', 'long', 'mangled', 'name-files', 'printed']
  calls_library = name in ['mangled', 'name-files']
  test('text-' + name,
    executable('test-text-' + name, name + '.c',
      dependencies: calls_library ? support_dep : synth_dep,
      override_options: calls_library ? [] : unsanitized,
    ),
    kwargs: test_defaults,
    suite: name == 'long' ? ['text', 'races'] : 'text',
  )
endforeach
