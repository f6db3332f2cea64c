/* The rules for how the host schedules the vCPUs. */

#include "analyses/findings/rule.h"

#define PIN_IN_LIBVIRT                                                                             \
  {                                                                                                \
    .place = N_ ("libvirt, for each vCPU"),                                                        \
    .setting = "<cputune><vcpupin vcpu='0' cpuset='CPU'/></cputune>"                               \
  }
#define PIN_BY_HAND                                                                                \
  {                                                                                                \
    .place = N_ ("On the host, for each vCPU’s thread"), .setting = "taskset -cp CPU TID"          \
  }
#define NEEDS_OWN_CPUS N_ ("This needs host CPUs that the VM has to itself.")

const KvsRule kvs_host_rules[] = {
  {
    .advice = {
      .id = "overcommit",
      .title = N_ ("vCPUs compete for a host CPU"),
      .cause = N_ ("More vCPUs want to run than there are host CPUs for them, or several are "
                   "pinned to the same one."),
      .remedies = { PIN_IN_LIBVIRT, PIN_BY_HAND,
                    { .place = N_ ("Or give the VMs fewer vCPUs, in QEMU"),
                      .setting = "-smp COUNT" } },
      .caveat = N_ ("Pinning needs a host CPU for each busy vCPU."),
    },
    .gauge = &kvs_gauge_waits,
    .view = KVS_VIEW_PREEMPTORS,
    .rival = KVS_RIVAL_VCPU,
  },
  {
    .advice = {
      .id = "noisy-neighbour",
      .title = N_ ("A host task takes the vCPU’s CPU"),
      .cause = N_ ("Other work on the host runs on the same CPU, and the scheduler shares that "
                   "CPU between them."),
      .remedies = {
        { .place = N_ ("Move that task to other CPUs"), .setting = "taskset -acp OTHER_CPUS PID" },
        { .place = N_ ("Or move all the host’s services"),
          .setting = "systemctl set-property system.slice AllowedCPUs=OTHER_CPUS" },
        PIN_IN_LIBVIRT,
        { .place = KVS_IN_HOST_KERNEL, .setting = "isolcpus=CPUS" },
      },
      .caveat = NEEDS_OWN_CPUS,
    },
    .gauge = &kvs_gauge_waits,
    .view = KVS_VIEW_PREEMPTORS,
    .rival = KVS_RIVAL_TASK,
  },
  {
    .advice = {
      .id = "vmm-threads",
      .title = N_ ("The VMM’s threads take the vCPU’s CPU"),
      .cause = N_ ("The VMM’s main loop, its I/O threads or vhost run on the same host CPU as the "
                   "vCPU."),
      .remedies = {
        { .place = KVS_IN_LIBVIRT, .setting = "<cputune><emulatorpin cpuset='OTHER_CPUS'/>"
                                              "<iothreadpin iothread='1' cpuset='OTHER_CPUS'/>"
                                              "</cputune>" },
        { .place = N_ ("On the host, for each such thread"),
          .setting = "taskset -cp OTHER_CPUS TID" },
      },
      .caveat = N_ ("This needs a host CPU besides those of the vCPUs."),
    },
    .gauge = &kvs_gauge_waits,
    .view = KVS_VIEW_PREEMPTORS,
    .rival = KVS_RIVAL_VMM,
  },
  {
    .advice = {
      .id = "recorder",
      .title = N_ ("The recorder takes the vCPU’s CPU"),
      .cause = N_ ("Recording itself delayed the guest, so the guest is faster than this trace "
                   "shows."),
      .remedies = { { .place = N_ ("Record fewer events, or keep them in memory until the end"),
                      .setting = "trace-cmd start -b 65536 -e kvm -e sched_switch -e sched_waking;"
                                 " sleep 5; trace-cmd stop; trace-cmd extract" } },
    },
    .gauge = &kvs_gauge_waits,
    .view = KVS_VIEW_PREEMPTORS,
    .is_only_hint = TRUE,
    .rival = KVS_RIVAL_RECORDER,
  },
  {
    .advice = {
      .id = "throttled",
      .title = N_ ("A CPU quota seems to throttle the VM"),
      .cause = N_ ("The vCPU was ready to run, and the host left its CPU idle. A cgroup’s quota "
                   "does that for the rest of each period, mostly of 100 ms. A real-time thread "
                   "loses 50 ms of each second in the same way."),
      .remedies = {
        { .place = KVS_ON_HOST, .setting = "echo max > /sys/fs/cgroup/GROUP/cpu.max" },
        { .place = KVS_IN_LIBVIRT, .setting = "<cputune><quota>-1</quota><global_quota>"
                                              "-1</global_quota></cputune>" },
        { .place = N_ ("On the host, for real-time vCPUs"),
          .setting = "sysctl kernel.sched_rt_runtime_us=-1" },
      },
      .caveat = N_ ("Without a limit, the VM can take CPU time from all else, and a real-time "
                    "vCPU can starve the host’s own threads."),
    },
    .gauge = &kvs_gauge_waits,
    .view = KVS_VIEW_PREEMPTORS,
    .rival = KVS_RIVAL_QUOTA,
  },
  {
    .advice = {
      .id = "descheduled",
      .title = N_ ("A vCPU seems to wait for a host CPU"),
      .cause = N_ ("No interrupt takes that long, so the host most likely ran something else: "
                   "another vCPU or task, or nothing under a quota. The scheduler’s events tell "
                   "which."),
      .remedies = {
        { .place = N_ ("Record them too"), .setting = "kvmscope-cli record" },
        PIN_IN_LIBVIRT,
      },
      .caveat = N_ ("Pinning needs a host CPU for each busy vCPU."),
    },
    .gauge = &kvs_gauge_slices,
    .signatures = { { .reason = KVS_HOST_INTERRUPTS } },
  },
  {
    .advice = {
      .id = "unpinned",
      .title = N_ ("A vCPU moves between host CPUs"),
      .cause = N_ ("It is not pinned to one. Each move leaves its caches and its TLB behind, "
                   "which matters where latency does."),
      .remedies = { PIN_IN_LIBVIRT, PIN_BY_HAND },
      .caveat = N_ ("On a host whose CPUs are shared, pinning can make the waits longer."),
    },
    .gauge = &kvs_gauge_migrations,
    .view = KVS_VIEW_CPUS,
  },
  {
    .advice = {
      .id = "halt-polling",
      .title = N_ ("An idle vCPU keeps a host CPU busy"),
      .cause = N_ ("KVM polls for a while before it lets a halted vCPU sleep, and this guest "
                   "halts so often that it mostly polls. That speeds up its wake-ups, at the "
                   "host’s cost."),
      .remedies = { { .place = N_ ("Poll for less time, or with 0 not at all"),
                      .setting = "echo 50000 > /sys/module/kvm/parameters/halt_poll_ns" } },
      .caveat = N_ ("All the host’s guests then wake up more slowly. If the VM has CPUs of its "
                    "own, leave it as it is."),
    },
    .gauge = &kvs_gauge_polling,
    .view = KVS_VIEW_VCPUS,
  },
  {
    .advice = {
      .id = "slow-wakeups",
      .title = N_ ("A vCPU sleeps in halts that are too short for it"),
      .cause = N_ ("Its halts last a little longer than KVM polls, so each one pays for a sleep "
                   "and a wake-up."),
      .remedies = {
        { .place = N_ ("Poll for longer"),
          .setting = "echo 500000 > /sys/module/kvm/parameters/halt_poll_ns" },
        { .place = N_ ("Or have a Linux guest poll, in libvirt"),
          .setting = "<features><kvm><hint-dedicated state='on'/><poll-control state='on'/></kvm>"
                     "</features>" },
        { .place = N_ ("Or let the guest idle without exits, in QEMU"),
          .setting = "-overcommit cpu-pm=on" },
      },
      .caveat = NEEDS_OWN_CPUS,
    },
    .gauge = &kvs_gauge_wakeups,
    .view = KVS_VIEW_WAKEUPS,
  },
  { .advice.id = NULL },
};
