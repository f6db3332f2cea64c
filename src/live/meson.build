layer_sources = files(
  'feed.c',
  'follower.c',
  'history.c',
  'interval-table.c',
  'metrics.c',
)
