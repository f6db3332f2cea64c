cli_deps = [dependency('ncursesw', include_type: 'system')]
cli_sources = files(
  'cli.c',
  'command-compare.c',
  'command-export.c',
  'command-info.c',
  'command-record.c',
  'command-report.c',
  'command-top.c',
  'commands-exits.c',
  'commands-interrupts.c',
  'main.c',
  'terminal.c',
  'top-screen.c',
  'top-view.c',
)
foreach name : analyses
  cli_sources += files('command-@0@.c'.format(name))
endforeach
