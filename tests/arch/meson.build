foreach name : ['conformance', 'names', 'reasons']
  test('arch-' + name, executable('test-arch-' + name, name + '.c', dependencies: support_dep),
    kwargs: test_defaults,
    suite: 'arch',
  )
endforeach
