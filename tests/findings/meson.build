foreach name : ['command', 'rules']
  test('findings-' + name, find_program('python3'),
    args: ['-B', files('test_@0@.py'.format(name))],
    kwargs: test_defaults,
    suite: 'findings',
  )
endforeach
