#include "arch/x86.h"

#define APIC_REGISTER_MASK 0xff0U
#define APIC_ISR 0x100
#define APIC_BITMAP_SIZE 0x80
/* Guests look for a signature at every 0x100th leaf of the hypervisors' range. */
#define SIGNATURE_LEAF 0x40000000
#define SIGNATURE_LEAF_STEPS ((guint64) 0xff00)

static const KvsCode apic_registers[] = {
  { 0x020, "ID" },
  { 0x030, "version" },
  { 0x080, "TPR" },
  { 0x090, "APR" },
  { 0x0a0, "PPR" },
  { 0x0b0, "EOI" },
  { 0x0d0, "LDR" },
  { 0x0e0, "DFR" },
  { 0x0f0, "spurious vector" },
  { 0x280, "ESR" },
  { 0x2f0, "LVT CMCI" },
  { 0x300, "ICR" },
  { 0x310, "ICR2" },
  { 0x320, "LVT timer" },
  { 0x330, "LVT thermal" },
  { 0x340, "LVT performance counter" },
  { 0x350, "LVT LINT0" },
  { 0x360, "LVT LINT1" },
  { 0x370, "LVT error" },
  { 0x380, "timer initial count" },
  { 0x390, "timer current count" },
  { 0x3e0, "timer divider" },
  { 0x3f0, "self IPI" },
  { 0 },
};

/* The PC's fixed ports, and where QEMU's machines and their firmware put the rest. */
static const KvsDeviceRange ports[] = {
  { 0x000, 0x01f, "DMA controller" },
  { 0x020, 0x021, "PIC", "PIC master" },
  { 0x02e, 0x02f, "Super I/O" },
  { 0x040, 0x043, "PIT timer" },
  { 0x04e, 0x04f, "Super I/O" },
  { 0x060, 0x060, "keyboard controller", "keyboard controller data" },
  { 0x061, 0x061, "PC speaker", "PC speaker and NMI status" },
  { 0x064, 0x064, "keyboard controller", "keyboard controller command" },
  { 0x070, 0x070, "RTC and CMOS", "RTC and CMOS index" },
  { 0x071, 0x071, "RTC and CMOS", "RTC and CMOS data" },
  { 0x07e, 0x07f, "KVM VAPIC" },
  { 0x080, 0x080, "POST code and I/O delay" },
  { 0x081, 0x08f, "DMA controller", "DMA page registers" },
  { 0x092, 0x092, "A20 gate and reset" },
  { 0x0a0, 0x0a1, "PIC", "PIC slave" },
  { 0x0b2, 0x0b3, "APM and SMI control" },
  { 0x0c0, 0x0df, "DMA controller" },
  { 0x0ed, 0x0ed, "POST code and I/O delay", "I/O delay" },
  { 0x0f0, 0x0ff, "x87 coprocessor" },
  { 0x170, 0x177, "secondary IDE" },
  { 0x1ce, 0x1d1, "VGA", "Bochs VBE" },
  { 0x1f0, 0x1f7, "primary IDE" },
  { 0x278, 0x27f, "parallel port LPT2" },
  { 0x2e8, 0x2ef, "serial port COM4" },
  { 0x2f8, 0x2ff, "serial port COM2" },
  { 0x376, 0x376, "secondary IDE" },
  { 0x378, 0x37f, "parallel port LPT1" },
  { 0x3b0, 0x3df, "VGA" },
  { 0x3e8, 0x3ef, "serial port COM3" },
  { 0x3f6, 0x3f6, "primary IDE" },
  { 0x3f0, 0x3f7, "floppy controller" },
  { 0x3f8, 0x3ff, "serial port COM1" },
  { 0x402, 0x402, "firmware debug console" },
  { 0x4d0, 0x4d1, "PIC", "PIC trigger mode" },
  { 0x505, 0x505, "pvpanic" },
  { 0x510, 0x51b, "QEMU fw_cfg" },
  { 0x608, 0x60b, "ACPI PM timer" },
  { 0x600, 0x67f, "ACPI power management" },
  { 0xcd8, 0xcf7, "ACPI CPU hotplug" },
  { 0xcf9, 0xcf9, "reset control" },
  { 0xcf8, 0xcfb, "PCI configuration", "PCI configuration address" },
  { 0xcfc, 0xcff, "PCI configuration", "PCI configuration data" },
  { 0x5658, 0x5659, "VMware backdoor" },
  { 0xae00, 0xae17, "ACPI PCI hotplug" },
  { 0xaf00, 0xaf1f, "ACPI CPU hotplug" },
  { 0xafe0, 0xafe3, "ACPI power management", "ACPI general-purpose events" },
  { 0xb008, 0xb00b, "ACPI PM timer" },
  { 0xb000, 0xb03f, "ACPI power management" },
  { 0 },
};

static const KvsDeviceRange addresses[] = {
  { 0x000a0000, 0x000bffff, "VGA", "VGA memory" },
  { 0xfec00000, 0xfec00003, "IOAPIC", "IOAPIC register select" },
  { 0xfec00010, 0xfec00013, "IOAPIC", "IOAPIC data" },
  { 0xfec00040, 0xfec00043, "IOAPIC", "IOAPIC EOI" },
  { 0xfec00000, 0xfec00fff, "IOAPIC" },
  { 0xfed00000, 0xfed00007, "HPET", "HPET capabilities" },
  { 0xfed00010, 0xfed00017, "HPET", "HPET configuration" },
  { 0xfed00020, 0xfed00027, "HPET", "HPET interrupt status" },
  { 0xfed000f0, 0xfed000f7, "HPET", "HPET main counter" },
  { 0xfed00100, 0xfed003ff, "HPET", "HPET timer" },
  { 0xfed00000, 0xfed003ff, "HPET" },
  { 0xfed40000, 0xfed44fff, "TPM" },
  { 0 },
};

static const KvsCode cpuid_leaves[] = {
  { 0x00, "vendor and highest leaf" },
  { 0x01, "model and features" },
  { 0x02, "cache and TLB descriptors" },
  { 0x03, "serial number" },
  { 0x04, "cache parameters" },
  { 0x05, "MONITOR and MWAIT" },
  { 0x06, "thermal and power management" },
  { 0x07, "extended features" },
  { 0x0a, "performance monitoring" },
  { 0x0b, "topology" },
  { 0x0d, "extended state" },
  { 0x0f, "resource monitoring" },
  { 0x10, "resource allocation" },
  { 0x12, "SGX" },
  { 0x14, "processor trace" },
  { 0x15, "TSC frequency" },
  { 0x16, "processor frequency" },
  { 0x18, "TLB parameters" },
  { 0x1a, "core type" },
  { 0x1d, "AMX tiles" },
  { 0x1f, "extended topology" },
  { SIGNATURE_LEAF, "hypervisor signature" },
  { 0x40000001, "hypervisor features" },
  { 0x40000002, "Hyper-V version" },
  { 0x40000003, "Hyper-V features" },
  { 0x40000004, "Hyper-V recommendations" },
  { 0x40000005, "Hyper-V limits" },
  { 0x40000010, "hypervisor timing" },

  { 0x40000101, "second hypervisor features" },
  { 0x80000000, "highest extended leaf" },
  { 0x80000001, "extended model and features" },
  { 0x80000002, "brand string" },
  { 0x80000003, "brand string" },
  { 0x80000004, "brand string" },
  { 0x80000005, "L1 cache and TLB" },
  { 0x80000006, "L2 and L3 cache" },
  { 0x80000007, "power management" },
  { 0x80000008, "address sizes" },
  { 0x8000000a, "SVM features" },
  { 0x8000001d, "cache topology" },
  { 0x8000001e, "processor topology" },
  { 0x8000001f, "memory encryption" },
  { 0x80000021, "more extended features" },
  { 0x80000022, "extended performance monitoring" },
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
