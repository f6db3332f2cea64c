cli_sources = files(
  'cli.c',
  'command-c2c.c',
  'command-compare.c',
  'command-events.c',
  'command-export.c',
  'command-info.c',
  'command-record.c',
  'command-report.c',
  'commands-exits.c',
  'main.c',
  'options.c',
  'terminal.c',
)
