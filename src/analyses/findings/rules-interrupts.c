/* The rules for interrupts and timers, the guest's and the host's. */

#include "analyses/findings/wording.h"

#include <math.h>

/* The slowest tick is 100 Hz. */
#define MIN_TICK_RATE 90.0
#define N_INTERVALS 200
#define TICK_TOLERANCE 0.15

#define TIMER_SIGNATURES                                                                           \
  {                                                                                                \
    .detail = ".*:W",                                                                              \
    .label = "IA32_TSC_DEADLINE|(x2)?APIC timer initial count|HV_X64_MSR_STIMER._COUNT"            \
  }
#define NEEDS_OWN_CPUS N_ ("This needs host CPUs that the VM has to itself.")

/* Whether most of the first intervals between the exits are the period of one of Linux's ticks. */
static KvsSeverity
has_period_of_tick (KvsTrial *trial)
{
  static const double frequencies[] = { 100, 250, 300, 1000 };
  const KvsTrack *exits = trial->vcpu->exits;
  KvsIndexRange rest = kvs_track_find_starts (exits, trial->vcpu->range);
  guint counts[G_N_ELEMENTS (frequencies)] = { 0 }, n_seen = 0;
  gint64 previous = 0;

  for (g_auto (KvsBlock) block = { 0 };
       n_seen <= N_INTERVALS && kvs_track_next_block (exits, &rest, &block);)
    for (guint32 i = 0; i < block.count && n_seen <= N_INTERVALS; i++)
      {
        const double seconds = (double) (block.starts[i] - previous) / trial->survey->second;

        if (!kvs_trial_matches (trial, &trial->survey->matcher.classes[block.classes[i]]))
          continue;
        for (gsize k = 0; n_seen > 0 && k < G_N_ELEMENTS (frequencies); k++)
          counts[k] += fabs (seconds * frequencies[k] - 1) < TICK_TOLERANCE;
        previous = block.starts[i];
        n_seen++;
      }
  for (gsize k = 0; k < G_N_ELEMENTS (frequencies); k++)
    if (4 * counts[k] >= 3 * n_seen)
      return KVS_SEVERITY_HINT;
  return KVS_SEVERITY_NONE;
}

static KvsSeverity
is_pinned (KvsTrial *trial)
{
  return trial->survey->info->has_cpus && trial->vcpu->budget.n_migrations == 0 ? KVS_SEVERITY_HINT
                                                                                : KVS_SEVERITY_NONE;
}

const KvsRule kvs_interrupt_rules[] = {
  {
    .advice = {
      .id = "emulated-apic",
      .title = N_ ("The guest drives its APIC through emulated memory"),
      .cause = N_ ("KVM decodes an instruction for every end of an interrupt and every change of "
                   "priority. It looks like Windows without Hyper-V’s enlightenments, or like a "
                   "guest without x2APIC."),
      .remedies = {
        { .place = KVS_IN_QEMU, .setting = "-cpu host,x2apic=on" },
        { .place = KVS_IN_QEMU_FOR_WINDOWS, .setting = "-cpu host,hv-vapic,hv-vpindex,hv-ipi,"
                                                       "hv-tlbflush" },
        { .place = KVS_IN_LIBVIRT_FOR_WINDOWS,
          .setting = "<features><hyperv><vapic state='on'/><vpindex state='on'/><ipi state='on'/>"
                     "<tlbflush state='on'/></hyperv></features>" },
      },
    },
    .gauge = &kvs_gauge_exits,
    .signatures = { { .label = "APIC (EOI|TPR|ICR2)" }, { .reason = "TPR_BELOW_THRESHOLD" } },
  },
  {
    .advice = {
      .id = "no-apicv",
      .title = N_ ("Interrupts seem not to be accelerated"),
      .cause = N_ ("The guest exits to take its interrupts and to end them. With APICv or AVIC, "
                   "the CPU does both. It looks like that is off, missing, or inhibited for this "
                   "VM. The event kvm_apicv_inhibit_changed tells why."),
      .remedies = {
        { .place = KVS_IN_HOST_KERNEL, .setting = "kvm_intel.enable_apicv=1 kvm_amd.avic=1" },
        { .place = N_ ("QEMU, for Windows with hv-synic"), .setting = "-cpu host,hv-avic" },
        { .place = N_ ("QEMU, for Windows where the CPU has neither"),
          .setting = "-cpu host,hv-vapic" },
        { .place = N_ ("QEMU, on AMD"), .setting = "-global kvm-pit.lost_tick_policy=discard" },
        { .place = N_ ("libvirt, on AMD"),
          .setting = "<clock offset='utc'><timer name='pit' tickpolicy='discard'/></clock>" },
      },
    },
    .gauge = &kvs_gauge_exits,
    .signatures = { { .label = "x2APIC EOI|HV_X64_MSR_EOI" },
                    { .reason = "INTERRUPT_WINDOW|PENDING_INTERRUPT|vintr" } },
    .min_rate = KVS_ABOVE_ANY_TICK,
  },
  {
    .advice = {
      .id = "ipi-storm",
      .title = N_ ("The vCPUs interrupt each other very often"),
      .cause = N_ ("The guest wakes tasks on other vCPUs, or flushes their TLBs, and each IPI "
                   "takes an exit."),
      .remedies = {
        { .place = KVS_IN_QEMU, .setting = "-cpu host,kvm-pv-ipi=on,kvm-pv-tlb-flush=on" },
        { .place = KVS_IN_QEMU_FOR_WINDOWS, .setting = "-cpu host,hv-vpindex,hv-ipi,hv-tlbflush" },
        { .place = N_ ("Host’s kernel parameters, on recent Intel CPUs"),
          .setting = "kvm_intel.enable_ipiv=1" },
        { .place = N_ ("Or keep the threads that wake each other on fewer vCPUs.") },
      },
    },
    .gauge = &kvs_gauge_exits,
    .signatures = { { .detail = ".*:W", .label = "(x2)?APIC ICR|HV_X64_MSR_ICR|ICC_SGI1R_EL1" },
                    { .detail = "KVM_HC_SEND_IPI|HVCALL_(SEND_IPI|FLUSH_VIRTUAL).*|H_IPI" } },
    .min_rate = KVS_ABOVE_ANY_TICK,
  },
  {
    .advice = {
      .id = "timer-rearming",
      .title = N_ ("The guest keeps re-arming its timer"),
      .cause = N_ ("It sets its timer more often than any tick would, and each time takes an "
                   "exit. Short sleeps and timeouts do that, and so does a kernel that stops and "
                   "restarts its tick around every halt."),
      .remedies = {
        { .place = N_ ("Find the short timers, in a Linux guest"),
          .setting = "perf record -a -g -e timer:hrtimer_start sleep 5" },
        { .place = N_ ("If it halts very often, in its kernel parameters"), .setting = "nohz=off" },
      },
      .caveat = N_ ("With nohz=off, an idle vCPU wakes up for every tick."),
    },
    .gauge = &kvs_gauge_exits,
    .signatures = { TIMER_SIGNATURES },
    .min_rate = KVS_ABOVE_ANY_TICK,
  },
  {
    .advice = {
      .id = "periodic-tick",
      .title = N_ ("The guest’s periodic tick is running"),
      .cause = N_ ("The guest sets its timer at the steady pace of a scheduler’s tick. That is "
                   "usual for a busy vCPU, and matters where a task must not be interrupted."),
      .remedies = {
        { .place = N_ ("For idle vCPUs, in a Linux guest’s kernel parameters"),
          .setting = "nohz=on" },
        { .place = N_ ("For vCPUs that run one task"), .setting = "nohz_full=CPUS" },
      },
    },
    .gauge = &kvs_gauge_exits,
    .signatures = { TIMER_SIGNATURES },
    .condition = has_period_of_tick,
    .min_rate = MIN_TICK_RATE,
    .max_rate = KVS_ABOVE_ANY_TICK,
  },
  {
    .advice = {
      .id = "host-interrupts",
      .title = N_ ("The host’s interrupts land on the vCPU’s CPU"),
      .cause = N_ ("Each takes the guest out, and there are more than the host’s tick explains. "
                   "They may be a device’s, or the kicks by which KVM delivers the guest’s own."),
      .remedies = {
        { .place = N_ ("See whose they are"), .setting = "cat /proc/interrupts" },
        { .place = N_ ("Move a device’s interrupt"),
          .setting = "echo OTHER_CPUS > /proc/irq/NUMBER/smp_affinity_list" },
        { .place = KVS_IN_HOST_KERNEL, .setting = "irqaffinity=OTHER_CPUS isolcpus=managed_irq,"
                                                  "domain,CPUS" },
      },
      .caveat = NEEDS_OWN_CPUS,
    },
    .gauge = &kvs_gauge_exits,
    .signatures = { { .reason = KVS_HOST_INTERRUPTS } },
    .min_rate = KVS_ABOVE_ANY_TICK,
  },
  {
    .advice = {
      .id = "host-tick",
      .title = N_ ("The host’s timer interrupts a pinned vCPU"),
      .cause = N_ ("It looks like the host’s tick keeps running on this CPU. That is usual, and "
                   "matters where a task must not be interrupted."),
      .remedies = { { .place = KVS_IN_HOST_KERNEL, .setting = "nohz_full=CPUS" } },
      .caveat = NEEDS_OWN_CPUS,
    },
    .gauge = &kvs_gauge_exits,
    .signatures = { { .label = "host timer" } },
    .condition = is_pinned,
    .min_rate = MIN_TICK_RATE,
    .max_rate = KVS_ABOVE_ANY_TICK,
  },
  { .advice.id = NULL },
};
