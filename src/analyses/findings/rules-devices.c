/* The rules for devices that the VMM emulates. */

#include "analyses/findings/rule.h"

/* Windows' slowest tick is 64 Hz, and each takes two exits. */
#define MIN_TICK_RATE 100.0
/* The devices that the trace cannot name, and those that the user's files name as virtio. */
#define UNNAMED_DEVICES                                                                            \
  "MMIO page .*|port 0x.*|virtio.*|[0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}\\.[0-7]"

/* A virtio driver only ever writes to its doorbell. Other drivers read status registers too. */
static gboolean
is_doorbell (const KvsTrial *trial)
{
  static const KvsSignature unnamed = { .device = UNNAMED_DEVICES };

  return 10 * trial->n_writes >= 9 * trial->count &&
         kvs_signature_matches (&unnamed, trial->survey, trial->top->class);
}

static KvsSeverity
rings_doorbell (KvsTrial *trial)
{
  return is_doorbell (trial) ? KVS_SEVERITY_PROBLEM : KVS_SEVERITY_NONE;
}

static KvsSeverity
uses_registers (KvsTrial *trial)
{
  return is_doorbell (trial) ? KVS_SEVERITY_NONE : KVS_SEVERITY_PROBLEM;
}

const KvsRule kvs_device_rules[] = {
  {
    .advice = {
      .id = "emulated-clock",
      .title = N_ ("The guest reads the time from an emulated clock"),
      .cause = N_ ("Each reading of the ACPI PM timer or the HPET goes all the way to the VMM. It "
                   "looks like Linux has fallen back from kvm-clock and the TSC, or like Windows "
                   "lacks Hyper-V’s clock. A trace cannot tell which."),
      .remedies = {
        { .place = KVS_IN_GUEST,
          .setting = "echo kvm-clock > "
                     "/sys/devices/system/clocksource/clocksource0/current_clocksource" },
        { .place = KVS_IN_QEMU, .setting = "-cpu host,kvmclock=on -machine hpet=off" },
        { .place = KVS_IN_QEMU_FOR_WINDOWS, .setting = "-cpu host,hv-time" },
        { .place = KVS_IN_LIBVIRT_FOR_WINDOWS, .setting = "<clock offset='localtime'><timer "
                                                          "name='hypervclock' present='yes'/>"
                                                          "</clock>" },
        { .place = N_ ("In a Windows guest"), .setting = "bcdedit /deletevalue useplatformclock" },
      },
    },
    .gauge = &kvs_gauge_exits,
    .signatures = { { .device = "ACPI PM timer" }, { .label = "HPET main counter" } },
  },
  {
    .advice = {
      .id = "emulated-tick",
      .title = N_ ("The guest ticks by an emulated timer"),
      .cause = N_ ("It keeps programming the RTC or the HPET, which the VMM emulates. It looks "
                   "like Windows without Hyper-V’s synthetic timers."),
      .remedies = {
        { .place = KVS_IN_QEMU_FOR_WINDOWS, .setting = "-cpu host,hv-time,hv-vpindex,hv-synic,"
                                                       "hv-stimer" },
        { .place = KVS_IN_LIBVIRT_FOR_WINDOWS,
          .setting = "<features><hyperv><vpindex state='on'/><synic state='on'/><stimer "
                     "state='on'/></hyperv></features>" },
        { .place = N_ ("libvirt, together with that"),
          .setting = "<clock offset='localtime'><timer name='hypervclock' present='yes'/>"
                     "</clock>" },
      },
    },
    .gauge = &kvs_gauge_exits,
    .signatures = { { .device = "RTC and CMOS" }, { .label = "HPET (timer|interrupt status)" } },
    .min_rate = MIN_TICK_RATE,
  },
  {
    .advice = {
      .id = "serial-console",
      .title = N_ ("The guest writes much to a serial console"),
      .cause = N_ ("A serial port takes an exit to the VMM for every byte or few, and the guest "
                   "waits for each. That is usual during a boot."),
      .remedies = {
        { .place = N_ ("Log less, in a Linux guest’s kernel parameters"), .setting = "quiet" },
        { .place = N_ ("Or use a virtio console, in QEMU"),
          .setting = "-device virtio-serial -chardev stdio,id=log -device virtconsole,"
                     "chardev=log" },
        { .place = N_ ("The same in libvirt"),
          .setting = "<devices><console type='pty'><target type='virtio'/></console></devices>" },
        { .place = N_ ("With that, in the guest’s kernel parameters"), .setting = "console=hvc0" },
      },
    },
    .gauge = &kvs_gauge_exits,
    .signatures = { { .device = "serial.*|.*uart.*|.*pl011.*|virtual console|firmware debug "
                                "console" } },
  },
  {
    .advice = {
      .id = "emulated-device",
      .title = N_ ("The guest seems to use emulated hardware"),
      .cause = N_ ("The VMM answers each access to this device’s registers. An emulated disk, "
                   "network or USB controller takes several for each request, where virtio takes "
                   "one at most."),
      .remedies = {
        { .place = N_ ("Name the device, with a copy of the guest’s /proc/iomem"),
          .setting = "kvmscope-cli findings FILE --names iomem" },
        { .place = N_ ("QEMU, for a disk"), .setting = "-device virtio-blk-pci,drive=ID" },
        { .place = N_ ("QEMU, for a network"), .setting = "-device virtio-net-pci,netdev=ID" },
        { .place = N_ ("QEMU, for USB and the pointer"),
          .setting = "-device qemu-xhci -device virtio-tablet-pci" },
        { .place = N_ ("libvirt, in a disk"), .setting = "<target dev='vda' bus='virtio'/>" },
        { .place = N_ ("libvirt, in an interface"), .setting = "<model type='virtio'/>" },
      },
      .caveat = N_ ("The guest needs virtio drivers first, or it will not find its disk."),
    },
    .gauge = &kvs_gauge_exits,
    .signatures = { { .device = UNNAMED_DEVICES },
                    { .device = "(primary|secondary) IDE|floppy controller|ahci|ata_piix|e1000e?|"
                                "8139(cp|too)|[uoe]hci[-_]hcd" } },
    .condition = uses_registers,
    .needs_vmm = TRUE,
  },
  {
    .advice = {
      .id = "virtio-in-vmm",
      .title = N_ ("A device’s doorbell seems to go to the VMM"),
      .cause = N_ ("The guest only writes to this device, and waits for the VMM each time. It "
                   "looks like virtio without ioeventfd, which would let KVM pass the request on "
                   "and return at once."),
      .remedies = {
        { .place = N_ ("QEMU, for a disk"),
          .setting = "-object iothread,id=io -device virtio-blk-pci,drive=ID,ioeventfd=on,"
                     "iothread=io" },
        { .place = N_ ("QEMU, for a network"),
          .setting = "-netdev tap,id=ID,vhost=on -device virtio-net-pci,netdev=ID,ioeventfd=on" },
        { .place = N_ ("libvirt, in a disk"), .setting = "<driver name='qemu' ioeventfd='on'/>" },
        { .place = N_ ("libvirt, in an interface"),
          .setting = "<driver name='vhost' ioeventfd='on'/>" },
      },
    },
    .gauge = &kvs_gauge_exits,
    .signatures = { { .device = UNNAMED_DEVICES } },
    .condition = rings_doorbell,
    .needs_vmm = TRUE,
  },
  {
    .advice = {
      .id = "pci-scan",
      .title = N_ ("The guest reads and writes PCI configuration"),
      .cause = N_ ("Firmware and kernels do that to find and set up devices, so it is usual "
                   "during a boot. Some of the writes make the VMM change the memory map, which "
                   "is slow."),
      .remedies = { { .place = N_ ("For a quicker boot, add only the devices that you need, in "
                                   "QEMU"),
                      .setting = "-nodefaults" } },
    },
    .gauge = &kvs_gauge_exits,
    .signatures = { { .device = "PCI configuration.*" } },
    .is_only_hint = TRUE,
  },
  { .advice.id = NULL },
};
