/* The labels and devices of ports, addresses, MSRs and calls. */

#include "arch/descriptor.h"
#include "support/support.h"

static void
test_details (void)
{
  static const struct
  {
    const KvsArch *arch;
    KvsKey key;
    const char *label, *device;
  } cases[] = {
    { &kvs_arch_x86, { 0x3f8, KVS_KEY_PORT_OUT }, "serial port COM1", "serial port COM1" },
    { &kvs_arch_x86, { 0x3fd, KVS_KEY_PORT_IN }, "serial port COM1", "serial port COM1" },
    { &kvs_arch_x86,
      { 0xcf8, KVS_KEY_PORT_OUT },
      "PCI configuration address",
      "PCI configuration" },
    { &kvs_arch_x86, { 0xcf9, KVS_KEY_PORT_OUT }, "reset control", "reset control" },
    { &kvs_arch_x86, { 0xc040, KVS_KEY_PORT_IN }, NULL, "port 0xc040" },
    { &kvs_arch_x86, { 0xfee000b0, KVS_KEY_MMIO_WRITE }, "APIC EOI", "local APIC" },
    { &kvs_arch_x86, { 0xfee00210, KVS_KEY_MMIO_READ }, "APIC IRR", "local APIC" },
    { &kvs_arch_x86, { 0xfee00000, KVS_KEY_MMIO_READ }, "APIC", "local APIC" },
    { &kvs_arch_x86, { 0xfec00010, KVS_KEY_MMIO_READ }, "IOAPIC data", "IOAPIC" },
    { &kvs_arch_x86, { 0xfed000f0, KVS_KEY_MMIO_READ }, "HPET main counter", "HPET" },
    { &kvs_arch_x86, { 0xfebf8014, KVS_KEY_MMIO_READ }, NULL, "MMIO page 0xfebf8000" },
    { &kvs_arch_x86, { 0x830, KVS_KEY_MSR_WRITE }, "x2APIC ICR", "local APIC" },
    { &kvs_arch_x86, { 0x6e0, KVS_KEY_MSR_WRITE }, "IA32_TSC_DEADLINE", "IA32_TSC_DEADLINE" },
    { &kvs_arch_x86, { 0x40d, KVS_KEY_MSR_READ }, "IA32_MC3_STATUS", "IA32_MC3_STATUS" },
    { &kvs_arch_x86,
      { 0x4b564d03, KVS_KEY_MSR_WRITE },
      "MSR_KVM_STEAL_TIME",
      "MSR_KVM_STEAL_TIME" },
    { &kvs_arch_x86,
      { 0x400000b3, KVS_KEY_MSR_WRITE },
      "HV_X64_MSR_STIMER1_COUNT",
      "HV_X64_MSR_STIMER1_COUNT" },
    { &kvs_arch_x86, { 0x1234, KVS_KEY_MSR_READ }, NULL, "MSR 0x1234" },
    { &kvs_arch_x86, { 0x40000200, KVS_KEY_CPUID }, "hypervisor signature", "CPUID" },
    { &kvs_arch_x86, { 11, KVS_KEY_HCALL }, "yield to a preempted vCPU", "KVM hypercalls" },
    { &kvs_arch_arm64, { 0xc4000003, KVS_KEY_HCALL }, "PSCI CPU_ON", "PSCI" },
    { &kvs_arch_arm64, { 0x84000008, KVS_KEY_HCALL }, "PSCI SYSTEM_OFF", "PSCI" },
    { &kvs_arch_arm64,
      { 0x9000018, KVS_KEY_MMIO_READ },
      "serial port (QEMU virt)",
      "serial port (QEMU virt)" },
    { &kvs_arch_ppc, { 0x6c, KVS_KEY_HCALL }, "send an IPI", "XICS interrupt controller" },
  };
  g_autoptr (KvsSchema) schema = kvs_schema_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      KvsDescription description = { 0 };

      cases[i].arch->describe (&(KvsNaming){ schema }, cases[i].key, &description);
      g_assert_cmpstr (description.label, ==, cases[i].label);
      g_assert_cmpstr (description.device, ==, cases[i].device);
      g_free (description.name);
      g_free (description.label);
    }
}

static void
test_sample_devices (void)
{
  static const char *const costliest[] = { "PCI configuration", "serial port COM1",
                                           "IA32_TSC_DEADLINE" };
  g_autoptr (KvsCsv) csv = kvs_cli_csv ("report", kvs_test_source ("data/sample.trace.dat"),
                                        "--by=device", "--no-idle", "--sort=total_ns");
  guint row = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (costliest); i++, row++)
    {
      /* The exits without a device have a row too. */
      row += !*kvs_csv_at (csv, row, "name");
      g_assert_cmpstr (kvs_csv_at (csv, row, "name"), ==, costliest[i]);
    }
}

static void
test_plugin_names_are_found (void)
{
  g_autoptr (KvsCsv) csv =
      kvs_cli_csv ("report", kvs_test_data ("x86/known.trace.dat"), "--reason=EXIT_IOIO");

  kvs_assert_rows (csv, "name,samples", "io,359");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/arch/details", test_details);
  g_test_add_func ("/arch/sample-devices", test_sample_devices);
  g_test_add_func ("/arch/plugin-names-are-found", test_plugin_names_are_found);
  return g_test_run ();
}
