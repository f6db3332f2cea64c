layer_sources = files(
  'arch.c',
  'arm64.c',
  'descriptor.c',
  'loongarch.c',
  'ppc-hcalls.c',
  'ppc.c',
  'riscv.c',
  's390.c',
  'x86-devices.c',
  'x86-msrs.c',
  'x86-reasons.c',
  'x86.c',
)
