foreach name : ['dialects', 'interrupted', 'long', 'mangled', 'name-files', 'printed']
  test('text-' + name, executable('test-text-' + name, name + '.c', dependencies: support_dep),
    kwargs: test_defaults,
    suite: name == 'long' ? ['text', 'races'] : 'text',
  )
endforeach
