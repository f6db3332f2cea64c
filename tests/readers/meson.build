readers_common = static_library('readers-common', 'common.c', dependencies: synth_dep)

foreach name : [
  'bad-input',
  'causes',
  'clocks',
  'containers',
  'damage',
  'field-cases',
  'guests',
  'interrupts',
  'memory',
  'names',
  'open-file',
  'output',
  'own-pairs',
  'pairing',
  'parts',
  'perf-modes',
  'real-hosts',
  'recordings',
  'streams',
  'writer',
]
  program = executable('test-' + name, 'test-@0@.c'.format(name),
    link_with: readers_common,
    dependencies: name in ['memory', 'open-file', 'output'] ? support_dep : synth_dep,
  )
  test(name, program, kwargs: test_defaults, suite: 'readers')
endforeach

test('tracedat-includes', find_program('check-includes'),
  args: meson.project_source_root() / 'src/input/tracedat',
  suite: 'readers',
)
