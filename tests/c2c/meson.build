# A program whose addresses the written recordings use. It is plain C, also in a sanitizer's build.
workers = executable('workers', 'workers.c',
  c_args: ['-g', '-O0'],
  link_args: ['-Wl,--build-id=0x0123456789abcdef0123456789abcdef01234567'],
  override_options: ['b_sanitize=none', 'b_coverage=false', 'b_lto=false'],
  pie: true,
)

scene_dep = declare_dependency(
  link_with: static_library('scene', 'scene.c', 'judge.c', dependencies: support_dep),
  dependencies: support_dep,
)
c2c_defaults = test_defaults + { 'depends': test_defaults['depends'] + [workers] }

foreach name : ['command', 'counting', 'indexes', 'sharing', 'symbols']
  test('c2c-' + name, executable('test-' + name, 'test-' + name + '.c', dependencies: scene_dep),
    kwargs: c2c_defaults,
    suite: 'c2c',
  )
endforeach

write_example = executable('write-example', 'write-example.c', dependencies: scene_dep)
