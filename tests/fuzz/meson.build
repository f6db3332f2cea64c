fuzz_targets = static_library('fuzz-targets', 'readers.c', 'seeds.c', 'targets.c', dependencies: support_dep)

test('mutations', executable('test-mutations', 'mutations.c', link_with: fuzz_targets, dependencies: support_dep),
  kwargs: test_defaults,
  suite: 'fuzz',
)
test('regressions', executable('test-regressions', 'test-regressions.c', dependencies: support_dep),
  kwargs: test_defaults,
  suite: 'fuzz',
)
executable('write-seeds', 'write-seeds.c', link_with: fuzz_targets, dependencies: support_dep)

# Compiled in every build, so that it cannot rot.
fuzz_entry = static_library('fuzz-entry', 'libfuzzer.c', dependencies: support_dep)
if get_option('fuzzers')
  executable('fuzz', link_whole: fuzz_entry, link_with: fuzz_targets, link_args: '-fsanitize=fuzzer',
    dependencies: support_dep,
  )
endif
