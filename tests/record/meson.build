fake_host = static_library('fake-host', 'fake-host.c', dependencies: support_dep)
foreach name : ['host', 'vm-map', 'session']
  test('record-' + name,
    executable('test-' + name, 'test-@0@.c'.format(name), link_with: fake_host, dependencies: support_dep),
    kwargs: test_defaults,
    suite: 'record',
  )
endforeach

# Recording for real takes an emulated host and a download of its kernel, so it runs only on request:
#   meson test -C build --suite emulated-host
add_test_setup('default', exclude_suites: 'emulated-host', is_default: true)
if host_machine.cpu_family() == 'x86_64'
  known_guest = executable('known-guest', 'emulated/known-guest.c', dependencies: gio_dep)
  foreach name : ['record', 'guests', 'live']
    test('emulated-' + name, find_program('emulated/test_@0@.py'.format(name)),
      env: test_env,
      depends: [cli, helper, known_guest],
      timeout: 1800,
      is_parallel: false,
      suite: 'emulated-host',
    )
  endforeach
endif
