/* The rules for instructions and CPU features that make the guest exit. */

#include "analyses/findings/rule.h"

static KvsSeverity
note_preempted_sibling (KvsTrial *trial)
{
  const KvsSurvey *survey = trial->survey;

  if (!survey->info->has_part[KVS_PART_PREEMPTED] || survey->is_filtered ||
      survey->vcpus->len < kvs_trace_count_vcpus (survey->trace))
    return KVS_SEVERITY_PROBLEM;
  trial->remark =
      _ ("The VM’s other vCPUs were hardly preempted, so the contention is the guest’s own.");
  for (guint i = 0; i < survey->vcpus->len; i++)
    {
      const KvsVcpu *other = &g_array_index (survey->vcpus, KvsVcpu, i);

      if (kvs_survey_may_be_siblings (survey, trial->vcpu->owner, other->owner) &&
          (double) other->budget.parts[KVS_PART_PREEMPTED] > KVS_HINT_SHARE * (double) other->busy)
        trial->remark = _ ("Another vCPU was often preempted, and may have held the lock.");
    }
  return KVS_SEVERITY_PROBLEM;
}

const KvsRule kvs_cpu_rules[] = {
  {
    .advice = {
      .id = "lock-spinning",
      .title = N_ ("The guest spins on locks"),
      .cause = N_ ("A vCPU waits for a lock for so long that the CPU hands it to the host. Either "
                   "the host has preempted the vCPU that holds the lock, or the guest’s own code "
                   "contends for it."),
      .remedies = {
        { .place = N_ ("Run fewer vCPUs on each host CPU.") },
        { .place = KVS_IN_QEMU, .setting = "-cpu host,kvm-pv-unhalt=on,kvm-pv-sched-yield=on" },
        { .place = KVS_IN_LIBVIRT, .setting = "<features><pvspinlock state='on'/></features>" },
        { .place = KVS_IN_QEMU_FOR_WINDOWS, .setting = "-cpu host,hv-spinlocks=0xfff" },
        { .place = N_ ("Or let it spin without exits, in the host’s kernel parameters"),
          .setting = "kvm_intel.ple_gap=0 kvm_amd.pause_filter_count=0" },
      },
      .caveat = N_ ("The last needs host CPUs that every VM has to itself."),
    },
    .gauge = &kvs_gauge_exits,
    .signatures = { { .reason = KVS_SPIN_REASONS },
                    { .detail = "WFE|KVM_HC_KICK_CPU|KVM_HC_SCHED_YIELD|"
                                "HVCALL_NOTIFY_LONG_SPIN_WAIT|H_CONFER" } },
    .condition = note_preempted_sibling,
  },
  {
    .advice = {
      .id = "split-lock",
      .title = N_ ("The guest seems to lock the memory bus"),
      .cause = N_ ("An atomic operation that crosses a cache line stalls every CPU, so the host "
                   "traps it, and may put the vCPU to sleep for 10 ms each time."),
      .remedies = {
        { .place = N_ ("Align the atomic variables of the guest’s code at that address.") },
        { .place = N_ ("Or stop the sleeps, on the host"),
          .setting = "sysctl kernel.split_lock_mitigate=0" },
        { .place = N_ ("Or stop the traps, in the host’s kernel parameters"),
          .setting = "split_lock_detect=off" },
      },
      .caveat = N_ ("The last two give up security: any guest can then slow down the whole host."),
    },
    .gauge = &kvs_gauge_exits,
    .signatures = { { .detail = "#AC" }, { .reason = "BUS_LOCK|buslock|.* BUS_LOCK_DETECTED" } },
    .min_count = 1,
    .is_always_noted = TRUE,
  },
  {
    .advice = {
      .id = "virtual-pmu",
      .title = N_ ("The guest uses performance counters"),
      .cause = N_ ("A profiler or the NMI watchdog keeps programming them, and KVM emulates each "
                   "access."),
      .remedies = {
        { .place = KVS_IN_GUEST_KERNEL, .setting = "nmi_watchdog=0" },
        { .place = KVS_IN_QEMU, .setting = "-cpu host,pmu=off" },
        { .place = KVS_IN_LIBVIRT, .setting = "<features><pmu state='off'/></features>" },
      },
      .caveat = N_ ("Without the counters, the guest can profile only by its timer."),
    },
    .gauge = &kvs_gauge_exits,
    .signatures = { { .label = "IA32_(A_)?PMC.|IA32_PERFEVTSEL.|IA32_FIXED_CTR.*|"
                               "IA32_PERF_GLOBAL_.*|MSR_K7_(EVNTSEL|PERFCTR).|"
                               "MSR_F15H_PERF_.*|MSR_AMD64_PERF_CNTR_.*|(x2)?APIC LVT performance "
                               "counter|PM.*_EL[01]" },
                    { .reason = "RDPMC|rdpmc" } },
  },
  {
    .advice = {
      .id = "debug-registers",
      .title = N_ ("The guest keeps using its debug registers"),
      .cause = N_ ("It looks like hardware breakpoints that are switched with each task, as a "
                   "debugger or a game’s copy protection sets them."),
      .remedies = { { .place = N_ ("Remove the guest’s hardware breakpoints and watchpoints.") } },
    },
    .gauge = &kvs_gauge_exits,
    .signatures = { { .reason = "DR_ACCESS|(read|write)_dr[0-7]" } },
  },
  {
    .advice = {
      .id = "cpuid-loop",
      .title = N_ ("The guest runs CPUID in a hot path"),
      .cause = N_ ("CPUID always exits. Some code uses it as a barrier, or asks for the CPU’s "
                   "features again and again. Starting very many programs does that too."),
      .remedies = {
        { .place = N_ ("Find that code"),
          .setting = "kvmscope-cli report FILE --reason cpuid --by pc" },
        { .place = N_ ("Have it keep CPUID’s results, and use LFENCE as its barrier.") },
      },
    },
    .gauge = &kvs_gauge_exits,
    .signatures = { { .reason = "CPUID|cpuid" } },
    .min_rate = KVS_ABOVE_ANY_TICK,
  },
  {
    .advice = {
      .id = "nested",
      .title = N_ ("The guest runs a hypervisor of its own"),
      .cause = N_ ("Each exit of the nested guest goes through this host, and takes several more "
                   "to handle. In Windows, virtualization-based security and WSL 2 do this "
                   "unasked."),
      .remedies = {
        { .place = N_ ("QEMU, for Hyper-V in the guest"),
          .setting = "-cpu host,hv-vapic,hv-time,hv-vpindex,hv-synic,hv-stimer,hv-stimer-direct,"
                     "hv-emsr-bitmap,hv-tlbflush-direct" },
        { .place = N_ ("On Intel, add to that"), .setting = "hv-evmcs" },
        { .place = KVS_IN_HOST_KERNEL, .setting = "kvm_intel.enable_shadow_vmcs=1" },
        { .place = N_ ("Or forbid nesting, in QEMU"), .setting = "-cpu host,vmx=off,svm=off" },
      },
      .caveat = N_ ("The last gives up security in a Windows guest, whose virtualization-based "
                    "security needs nesting."),
    },
    .gauge = &kvs_gauge_exits,
    .view = KVS_VIEW_LEVELS,
    .signatures = { { .is_nested = TRUE },
                    { .reason = "VM(RESUME|LAUNCH|READ|WRITE|PTRLD|CLEAR)|INVEPT|INVVPID|vmrun|"
                                "vmload|vmsave|stgi|clgi|invlpga|ERET" },
                    { .detail = "H_ENTER_NESTED" } },
    .min_count = 1,
    .is_always_noted = TRUE,
  },
  { .advice.id = NULL },
};
