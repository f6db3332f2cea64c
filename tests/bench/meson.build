# build-aux/bench builds and runs these.
bench_workload = executable('bench-workload', 'workload.c', 'host.c', 'memory.c', 'tally.c',
  dependencies: [synth_dep, math_dep],
  override_options: unsanitized,
  build_by_default: false,
)
executable('bench-time', 'time.c', build_by_default: false)
executable('bench-query', 'query.c', dependencies: kvmscope_dep, build_by_default: false)

kshark_dep = dependency('libkshark', required: false, include_type: 'system')
if kshark_dep.found()
  executable('bench-kshark', 'kshark.c', dependencies: kshark_dep, build_by_default: false)
endif
