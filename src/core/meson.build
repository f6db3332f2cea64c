library_sources += files(
  'classes.c',
  'findings.c',
  'index.c',
  'lanes.c',
  'losses.c',
  'merge.c',
  'pairing.c',
  'requirements.c',
  'rules.c',
  'terms.c',
  'trace.c',
  'track.c',
)
