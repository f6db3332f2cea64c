library_deps += [dependency('libzstd'), dependency('zlib'), dependency('liblzma')]
library_sources += files(
  'batch.c',
  'census.c',
  'format-parser.c',
  'helper.c',
  'open.c',
  'reader.c',
  'recording.c',
  'schema.c',
  'source.c',
  'spool.c',
  'tracing-data.c',
  'unpack.c',
  'perf/perf-header.c',
  'perf/perf-reader.c',
  'perf/perf-records.c',
  'perf/perf-stream.c',
  'tracedat/libtracecmd-reader.c',
  'tracedat/tracedat-clock.c',
  'tracedat/tracedat-header.c',
  'tracedat/tracedat-options.c',
  'tracedat/tracedat-page.c',
  'tracedat/tracedat-reader.c',
  'tracedat/tracedat-salvage.c',
  'tracedat/vm-map.c',
)

subdir('text')
