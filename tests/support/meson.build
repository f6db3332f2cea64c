support = static_library('support',
  'cli-run.c',
  'faults.c',
  'fixtures.c',
  'synth.c',
  'synth-bytes.c',
  'synth-dat.c',
  'synth-headers.c',
  'synth-pages.c',
  'synth-perf.c',
  'synth-perf-features.c',
  'synth-perf-records.c',
  'synth-x86.c',
  c_args: [
    '-DDEFAULT_BUILD_DIR="@0@"'.format(meson.project_build_root()),
    '-DDEFAULT_SOURCE_DIR="@0@"'.format(meson.project_source_root()),
  ],
  c_pch: gio_pch,
  dependencies: [gio_dep, dependency('libzstd'), dependency('zlib')],
  override_options: unsanitized,
)
# Without the product, so that what it writes owes nothing to the readers.
synth_dep = declare_dependency(
  link_with: support,
  include_directories: include_directories('..'),
  dependencies: gio_dep,
)
support_dep = declare_dependency(dependencies: [synth_dep, kvmscope_dep])
