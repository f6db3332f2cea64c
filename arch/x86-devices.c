#include "arch/x86.h"

#define APIC_REGISTER_MASK 0xff0U
#define APIC_ISR 0x100
#define APIC_BITMAP_SIZE 0x80
/* Guests look for a signature at every 0x100th leaf of the hypervisors' range. */
#define SIGNATURE_LEAF 0x40000000
#define SIGNATURE_LEAF_STEPS ((guint64) 0xff00)

static const KvsCode apic_registers[] = {
  { .value = 0x020, .name = "ID" },
  { .value = 0x030, .name = "version" },
  { .value = 0x080, .name = "TPR" },
  { .value = 0x090, .name = "APR" },
  { .value = 0x0a0, .name = "PPR" },
  { .value = 0x0b0, .name = "EOI" },
  { .value = 0x0d0, .name = "LDR" },
  { .value = 0x0e0, .name = "DFR" },
  { .value = 0x0f0, .name = "spurious vector" },
  { .value = 0x280, .name = "ESR" },
  { .value = 0x2f0, .name = "LVT CMCI" },
  { .value = 0x300, .name = "ICR" },
  { .value = 0x310, .name = "ICR2" },
  { .value = 0x320, .name = "LVT timer" },
  { .value = 0x330, .name = "LVT thermal" },
  { .value = 0x340, .name = "LVT performance counter" },
  { .value = 0x350, .name = "LVT LINT0" },
  { .value = 0x360, .name = "LVT LINT1" },
  { .value = 0x370, .name = "LVT error" },
  { .value = 0x380, .name = "timer initial count" },
  { .value = 0x390, .name = "timer current count" },
  { .value = 0x3e0, .name = "timer divider" },
  { .value = 0x3f0, .name = "self IPI" },
  { 0 },
};

/* The PC's fixed ports, and where QEMU's machines and their firmware put the rest. */
static const KvsDeviceRange ports[] = {
  { .first = 0x000, .last = 0x01f, .device = "DMA controller" },
  { .first = 0x020, .last = 0x021, .device = "PIC", .label = "PIC master" },
  { .first = 0x02e, .last = 0x02f, .device = "Super I/O" },
  { .first = 0x040, .last = 0x043, .device = "PIT timer" },
  { .first = 0x04e, .last = 0x04f, .device = "Super I/O" },
  { .first = 0x060,
    .last = 0x060,
    .device = "keyboard controller",
    .label = "keyboard controller data" },
  { .first = 0x061, .last = 0x061, .device = "PC speaker", .label = "PC speaker and NMI status" },
  { .first = 0x064,
    .last = 0x064,
    .device = "keyboard controller",
    .label = "keyboard controller command" },
  { .first = 0x070, .last = 0x070, .device = "RTC and CMOS", .label = "RTC and CMOS index" },
  { .first = 0x071, .last = 0x071, .device = "RTC and CMOS", .label = "RTC and CMOS data" },
  { .first = 0x07e, .last = 0x07f, .device = "KVM VAPIC" },
  { .first = 0x080, .last = 0x080, .device = "POST code and I/O delay" },
  { .first = 0x081, .last = 0x08f, .device = "DMA controller", .label = "DMA page registers" },
  { .first = 0x092, .last = 0x092, .device = "A20 gate and reset" },
  { .first = 0x0a0, .last = 0x0a1, .device = "PIC", .label = "PIC slave" },
  { .first = 0x0b2, .last = 0x0b3, .device = "APM and SMI control" },
  { .first = 0x0c0, .last = 0x0df, .device = "DMA controller" },
  { .first = 0x0ed, .last = 0x0ed, .device = "POST code and I/O delay", .label = "I/O delay" },
  { .first = 0x0f0, .last = 0x0ff, .device = "x87 coprocessor" },
  { .first = 0x170, .last = 0x177, .device = "secondary IDE" },
  { .first = 0x1ce, .last = 0x1d1, .device = "VGA", .label = "Bochs VBE" },
  { .first = 0x1f0, .last = 0x1f7, .device = "primary IDE" },
  { .first = 0x278, .last = 0x27f, .device = "parallel port LPT2" },
  { .first = 0x2e8, .last = 0x2ef, .device = "serial port COM4" },
  { .first = 0x2f8, .last = 0x2ff, .device = "serial port COM2" },
  { .first = 0x376, .last = 0x376, .device = "secondary IDE" },
  { .first = 0x378, .last = 0x37f, .device = "parallel port LPT1" },
  { .first = 0x3b0, .last = 0x3df, .device = "VGA" },
  { .first = 0x3e8, .last = 0x3ef, .device = "serial port COM3" },
  { .first = 0x3f6, .last = 0x3f6, .device = "primary IDE" },
  { .first = 0x3f0, .last = 0x3f7, .device = "floppy controller" },
  { .first = 0x3f8, .last = 0x3ff, .device = "serial port COM1" },
  { .first = 0x402, .last = 0x402, .device = "firmware debug console" },
  { .first = 0x4d0, .last = 0x4d1, .device = "PIC", .label = "PIC trigger mode" },
  { .first = 0x505, .last = 0x505, .device = "pvpanic" },
  { .first = 0x510, .last = 0x51b, .device = "QEMU fw_cfg" },
  { .first = 0x608, .last = 0x60b, .device = "ACPI PM timer" },
  { .first = 0x600, .last = 0x67f, .device = "ACPI power management" },
  { .first = 0xcd8, .last = 0xcf7, .device = "ACPI CPU hotplug" },
  { .first = 0xcf9, .last = 0xcf9, .device = "reset control" },
  { .first = 0xcf8,
    .last = 0xcfb,
    .device = "PCI configuration",
    .label = "PCI configuration address" },
  { .first = 0xcfc,
    .last = 0xcff,
    .device = "PCI configuration",
    .label = "PCI configuration data" },
  { .first = 0x5658, .last = 0x5659, .device = "VMware backdoor" },
  { .first = 0xae00, .last = 0xae17, .device = "ACPI PCI hotplug" },
  { .first = 0xaf00, .last = 0xaf1f, .device = "ACPI CPU hotplug" },
  { .first = 0xafe0,
    .last = 0xafe3,
    .device = "ACPI power management",
    .label = "ACPI general-purpose events" },
  { .first = 0xb008, .last = 0xb00b, .device = "ACPI PM timer" },
  { .first = 0xb000, .last = 0xb03f, .device = "ACPI power management" },
  { 0 },
};

static const KvsDeviceRange addresses[] = {
  { .first = 0x000a0000, .last = 0x000bffff, .device = "VGA", .label = "VGA memory" },
  { .first = 0xfec00000,
    .last = 0xfec00003,
    .device = "IOAPIC",
    .label = "IOAPIC register select" },
  { .first = 0xfec00010, .last = 0xfec00013, .device = "IOAPIC", .label = "IOAPIC data" },
  { .first = 0xfec00040, .last = 0xfec00043, .device = "IOAPIC", .label = "IOAPIC EOI" },
  { .first = 0xfec00000, .last = 0xfec00fff, .device = "IOAPIC" },
  { .first = 0xfed00000, .last = 0xfed00007, .device = "HPET", .label = "HPET capabilities" },
  { .first = 0xfed00010, .last = 0xfed00017, .device = "HPET", .label = "HPET configuration" },
  { .first = 0xfed00020, .last = 0xfed00027, .device = "HPET", .label = "HPET interrupt status" },
  { .first = 0xfed000f0, .last = 0xfed000f7, .device = "HPET", .label = "HPET main counter" },
  { .first = 0xfed00100, .last = 0xfed003ff, .device = "HPET", .label = "HPET timer" },
  { .first = 0xfed00000, .last = 0xfed003ff, .device = "HPET" },
  { .first = 0xfed40000, .last = 0xfed44fff, .device = "TPM" },
  { 0 },
};

static const KvsCode cpuid_leaves[] = {
  { .value = 0x00, .name = "vendor and highest leaf" },
  { .value = 0x01, .name = "model and features" },
  { .value = 0x02, .name = "cache and TLB descriptors" },
  { .value = 0x03, .name = "serial number" },
  { .value = 0x04, .name = "cache parameters" },
  { .value = 0x05, .name = "MONITOR and MWAIT" },
  { .value = 0x06, .name = "thermal and power management" },
  { .value = 0x07, .name = "extended features" },
  { .value = 0x0a, .name = "performance monitoring" },
  { .value = 0x0b, .name = "topology" },
  { .value = 0x0d, .name = "extended state" },
  { .value = 0x0f, .name = "resource monitoring" },
  { .value = 0x10, .name = "resource allocation" },
  { .value = 0x12, .name = "SGX" },
  { .value = 0x14, .name = "processor trace" },
  { .value = 0x15, .name = "TSC frequency" },
  { .value = 0x16, .name = "processor frequency" },
  { .value = 0x18, .name = "TLB parameters" },
  { .value = 0x1a, .name = "core type" },
  { .value = 0x1d, .name = "AMX tiles" },
  { .value = 0x1f, .name = "extended topology" },
  { .value = SIGNATURE_LEAF, .name = "hypervisor signature" },
  { .value = 0x40000001, .name = "hypervisor features" },
  { .value = 0x40000002, .name = "Hyper-V version" },
  { .value = 0x40000003, .name = "Hyper-V features" },
  { .value = 0x40000004, .name = "Hyper-V recommendations" },
  { .value = 0x40000005, .name = "Hyper-V limits" },
  { .value = 0x40000010, .name = "hypervisor timing" },

  { .value = 0x40000101, .name = "second hypervisor features" },
  { .value = 0x80000000, .name = "highest extended leaf" },
  { .value = 0x80000001, .name = "extended model and features" },
  { .value = 0x80000002, .name = "brand string" },
  { .value = 0x80000003, .name = "brand string" },
  { .value = 0x80000004, .name = "brand string" },
  { .value = 0x80000005, .name = "L1 cache and TLB" },
  { .value = 0x80000006, .name = "L2 and L3 cache" },
  { .value = 0x80000007, .name = "power management" },
  { .value = 0x80000008, .name = "address sizes" },
  { .value = 0x8000000a, .name = "SVM features" },
  { .value = 0x8000001d, .name = "cache topology" },
  { .value = 0x8000001e, .name = "processor topology" },
  { .value = 0x8000001f, .name = "memory encryption" },
  { .value = 0x80000021, .name = "more extended features" },
  { .value = 0x80000022, .name = "extended performance monitoring" },
  { 0 },
};

void
kvs_x86_describe_apic (const char *prefix, guint offset, KvsDescription *description)
{
  static const char *const bitmaps[] = { "ISR", "TMR", "IRR" };
  guint bitmap = (offset - APIC_ISR) / APIC_BITMAP_SIZE;
  const char *name = bitmap < G_N_ELEMENTS (bitmaps)
                         ? bitmaps[bitmap]
                         : kvs_code_get_name (apic_registers, offset & APIC_REGISTER_MASK);

  description->label = g_strjoin (" ", prefix, name, NULL);
  description->device = "local APIC";
}

void
kvs_x86_describe_port (guint64 port, KvsDescription *description)
{
  if (!kvs_describe_range (ports, port, description))
    description->device = kvs_intern_device ("port 0x%" PRIx64, port);
}

void
kvs_x86_describe_address (guint64 address, KvsDescription *description)
{
  if (address - APIC_BASE < APIC_SIZE)
    kvs_x86_describe_apic ("APIC", address - APIC_BASE, description);
  else if (!kvs_describe_range (addresses, address, description))
    kvs_describe_mmio_page (address, description);
}

void
kvs_x86_describe_cpuid (guint64 leaf, KvsDescription *description)
{
  description->name = g_strdup_printf ("CPUID 0x%" PRIx64, leaf);
  if ((leaf & ~SIGNATURE_LEAF_STEPS) == SIGNATURE_LEAF)
    leaf = SIGNATURE_LEAF;
  description->label = g_strdup (kvs_code_get_name (cpuid_leaves, leaf));
  description->device = "CPUID";
}
