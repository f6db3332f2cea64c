cli_sources += files(
  'cli.c',
  'command-compare.c',
  'command-export.c',
  'command-info.c',
  'command-report.c',
  'commands-exits.c',
  'main.c',
  'options.c',
  'terminal.c',
)
