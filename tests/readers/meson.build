readers_common = static_library('readers-common', 'common.c',
  dependencies: synth_dep,
  override_options: unsanitized,
)

foreach name : [
  'bad-input',
  'causes',
  'clocks',
  'containers',
  'damage',
  'field-cases',
  'formats',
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
  calls_library = name in ['formats', 'memory', 'open-file', 'output']
  program = executable('test-' + name, 'test-@0@.c'.format(name),
    link_with: readers_common,
    dependencies: calls_library ? support_dep : synth_dep,
    override_options: calls_library ? [] : unsanitized,
  )
  test(name, program, kwargs: test_defaults, suite: 'readers')
endforeach

test('tracedat-includes', find_program('check-includes'),
  args: meson.project_source_root() / 'src/input/tracedat',
  suite: 'readers',
)
