layer_sources = files(
  'add-option.c',
  'destination.c',
  'host.c',
  'preset.c',
  'record-kvm.c',
  'record-memory.c',
  'session.c',
  'vm-name.c',
  'vm-watch.c',
)
