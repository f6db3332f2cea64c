layer_sources = files(
  'track.c',
)
