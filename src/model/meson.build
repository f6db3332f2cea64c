layer_sources = files(
  'chunk.c',
  'kind.c',
  'requirements.c',
  'summary.c',
  'trace-builder.c',
  'trace.c',
  'track-builder.c',
  'track.c',
  'workspace.c',
)
