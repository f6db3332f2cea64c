test('race-detector', executable('test-detector', 'test-detector.c', dependencies: layer_libraries['src/base']),
  kwargs: test_defaults,
  suite: 'races',
)
test('race-commands', find_program('python3'),
  args: files('test_commands.py'),
  kwargs: test_defaults + { 'depends': test_defaults['depends'] + [bench_workload] },
  suite: 'races',
)
