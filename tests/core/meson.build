core_model = static_library('core-model', 'model.c', dependencies: support_dep)
foreach name : [
  'base',
  'loader',
  'new-kind',
  'plain-exits',
  'queries',
  'runs',
  'scatter',
  'shading',
  'spill-array',
  'table-writer',
]
  test('core-' + name,
    executable('test-' + name, 'test-@0@.c'.format(name), link_with: core_model, dependencies: support_dep),
    kwargs: test_defaults,
    suite: 'core',
  )
endforeach

test('core-pool',
  executable('test-pool', 'test-pool.c', dependencies: layer_libraries['src/base']),
  kwargs: test_defaults,
  suite: ['core', 'races'],
)
