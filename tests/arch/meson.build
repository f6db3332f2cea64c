foreach name : ['conformance', 'explanations', 'names', 'probes', 'reasons']
  test('arch-' + name,
    executable('test-arch-' + name, name + '.c', 'records.c', dependencies: support_dep),
    kwargs: test_defaults,
    suite: 'arch',
  )
endforeach
