/* The rules for faults on guest memory. */

#include "analyses/findings/faults.h"

const KvsRule kvs_memory_rules[] = {
  {
    .advice = {
      .id = "first-touch",
      .title = N_ ("The guest seems to touch memory for the first time"),
      .cause = N_ ("The host gives a guest each page only when it is first used, as after a boot "
                   "or a restore, and small pages take 512 times as many faults as huge ones. If "
                   "the VM has long been using this memory, record kvm_unmap_hva_range to see who "
                   "takes it away."),
      .remedies = {
        { .place = KVS_IN_QEMU, .setting = "-mem-prealloc" },
        { .place = N_ ("QEMU, with huge pages"),
          .setting = "-object memory-backend-memfd,id=ram,size=SIZE,hugetlb=on,prealloc=on "
                     "-machine memory-backend=ram" },
        { .place = KVS_IN_LIBVIRT, .setting = "<memoryBacking><hugepages/><allocation "
                                              "mode='immediate'/></memoryBacking>" },
        { .place = N_ ("Or allow transparent huge pages, on the host"),
          .setting = "echo madvise > /sys/kernel/mm/transparent_hugepage/enabled" },
      },
      .caveat = N_ ("A VM whose memory is allocated in advance holds all of it from the start, "
                    "and huge pages must be reserved first, with vm.nr_hugepages."),
    },
    .gauge = &kvs_gauge_exits,
    .signatures = { KVS_FAULT_SIGNATURES },
    .condition = kvs_faults_are_first_touches,
  },
  {
    .advice = {
      .id = "numa-balancing",
      .title = N_ ("NUMA balancing seems to unmap the guest’s memory"),
      .cause = N_ ("The host unmaps ranges of memory to learn which node uses them, and the guest "
                   "has to fault all of them in again."),
      .remedies = {
        { .place = KVS_ON_HOST, .setting = "sysctl kernel.numa_balancing=0" },
        { .place = N_ ("Or bind the VM to a node, in libvirt"),
          .setting = "<numatune><memory mode='strict' nodeset='NODE'/></numatune>" },
        { .place = N_ ("The same in QEMU"),
          .setting = "-object memory-backend-ram,id=ram,size=SIZE,host-nodes=NODE,policy=bind "
                     "-machine memory-backend=ram" },
      },
    },
    .gauge = &kvs_gauge_exits,
    .signatures = { KVS_FAULT_SIGNATURES },
    .condition = kvs_faults_follow_balancing,
  },
  {
    .advice = {
      .id = "memory-reclaim",
      .title = N_ ("The host seems to take the guest’s pages away"),
      .cause = N_ ("It merges equal pages (KSM) or swaps pages out, and the guest faults when it "
                   "uses them again."),
      .remedies = {
        { .place = KVS_IN_QEMU, .setting = "-machine mem-merge=off -overcommit mem-lock=on" },
        { .place = KVS_IN_LIBVIRT, .setting = "<memoryBacking><nosharepages/><locked/>"
                                              "</memoryBacking>" },
      },
      .caveat = N_ ("The host then needs real memory for all of the VM’s, and a guest that it "
                    "does not trust can exhaust that."),
    },
    .gauge = &kvs_gauge_exits,
    .signatures = { KVS_FAULT_SIGNATURES },
    .condition = kvs_faults_follow_reclaim,
  },
  {
    .advice = {
      .id = "dirty-logging",
      .title = N_ ("The host seems to log which pages the guest writes"),
      .cause = N_ ("A live migration or a snapshot does that, and the cost ends with it. Pages "
                   "that KSM has merged fault in the same way."),
      .remedies = {
        { .place = N_ ("Keep these, in the host’s kernel parameters"),
          .setting = "kvm.eager_page_split=1 kvm_intel.pml=1" },
        { .place = N_ ("Try a dirty ring, in QEMU"), .setting = "-accel kvm,dirty-ring-size=4096" },
      },
    },
    .gauge = &kvs_gauge_exits,
    .signatures = { KVS_FAULT_SIGNATURES, { .reason = "PML_FULL" } },
    .condition = kvs_faults_log_writes,
  },
  {
    .advice = {
      .id = "nx-huge-pages",
      .title = N_ ("KVM seems to split huge pages that hold code"),
      .cause = N_ ("That is its workaround for the iTLB multihit erratum of some Intel CPUs. It "
                   "takes the small pages back from time to time, so the faults recur."),
      .remedies = { { .place = KVS_IN_HOST_KERNEL, .setting = "kvm.nx_huge_pages=off" } },
      .caveat = N_ ("This gives up security: on such a CPU, a guest can then hang the host. Do it "
                    "only if you trust every guest."),
    },
    .gauge = &kvs_gauge_exits,
    .signatures = { KVS_FAULT_SIGNATURES },
    .condition = kvs_faults_split_huge_pages,
  },
  { .advice.id = NULL },
};
