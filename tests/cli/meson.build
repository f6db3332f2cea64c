test('cli-questions',
  executable('test-questions', 'test-questions.c', dependencies: support_dep),
  kwargs: test_defaults,
  suite: 'cli',
)
foreach name : ['contract', 'manual', 'top']
  test('cli-' + name, find_program('python3'),
    args: files('test_@0@.py'.format(name)),
    kwargs: test_defaults,
    suite: 'cli',
  )
endforeach
test('cli-memory-limit', find_program('python3'),
  args: files('test_memory_limit.py'),
  kwargs: test_defaults + { 'depends': [cli, helper, bench_workload] },
  suite: 'cli',
)
