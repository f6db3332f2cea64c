arch_records = static_library('arch-records', 'records.c', dependencies: support_dep)
foreach name : ['conformance', 'explanations', 'names', 'probes', 'reasons']
  test('arch-' + name,
    executable('test-arch-' + name, name + '.c', link_with: arch_records, dependencies: support_dep),
    kwargs: test_defaults,
    suite: 'arch',
  )
endforeach
