/* What the recorder learns from /proc and /sys. */
#include "fake-host.h"

#include "base/error.h"
#include "input/tracedat/vm-map.h"
#include "record/preset.h"
#include "record/vm-name.h"
#include "record/vm-watch.h"
#include "support/support.h"

#include <unistd.h>

static void
test_vm_names (void)
{
  static const struct
  {
    const char *cmdline, *name;
  } cases[] = {
    { "qemu|-name|demo", "demo" },
    { "qemu|-name|guest=web 1,debug-threads=on|-m|512", "web 1" },
    { "qemu|-name|debug-threads=on,guest=a,,b", "a,b" },
    { "qemu|-name|db,process=qemu:db", "db" },
    { "qemu|-name|first|--name|last", "last" },
    { "qemu|-name|demo|-name|debug-threads=on", "demo" },
    { "lkvm|run|--name=small", "small" },
    { "firecracker|--id|fc-7", "fc-7" },
    { "qemu|-name|debug-threads=on", NULL },
    { "qemu|-namespace|x", NULL },
    { "qemu|-name|", NULL },
    { "qemu|-name", NULL },
    { "", NULL },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      gsize length = strlen (cases[i].cmdline) + 1;
      g_autofree char *cmdline =
          g_strdelimit (g_strconcat (cases[i].cmdline, "|", NULL), "|", '\0');
      g_autofree char *name = kvs_vm_name_from_cmdline (cmdline, length);

      g_assert_cmpstr (name, ==, cases[i].name);
    }
}

static void
test_events (void)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *tracefs = kvs_host_find_tracefs (fake_host_new (), &error);

  g_assert_no_error (error);
  g_assert_true (kvs_tracefs_has_event (tracefs, "kvm:kvm_exit"));
  g_assert_false (kvs_tracefs_has_event (tracefs, "kvm_exit"));
  g_assert_false (kvs_tracefs_has_event (tracefs, "kvm:../kvm/kvm_exit"));

  fake_host_remove ("sys/kernel/tracing/events/kvm");
  g_assert_null (kvs_preset_list_events (KVS_PRESET_LEAN, tracefs, &error));
  kvs_assert_contains (error->message, "modprobe kvm_intel");
}

static guint
count_event (const GArray *events, const char *name)
{
  guint count = 0;

  for (guint i = 0; i < events->len; i++)
    count += g_str_equal (g_array_index (events, KvsPresetEvent, i).name, name);
  return count;
}

/* Gives the kernel the events of @names, and checks whether each preset then has them once. */
static void
check_presets (const char *names, gboolean in_lean, gboolean in_full)
{
  g_autofree char *tracefs = kvs_host_find_tracefs (fake_host_new (), NULL);
  g_auto (GStrv) events = g_strsplit (names, " ", -1);
  g_autoptr (GArray) lean = NULL;
  g_autoptr (GArray) full = NULL;

  for (char **event = events; *event; event++)
    fake_host_add_event (*event);
  lean = kvs_preset_list_events (KVS_PRESET_LEAN, tracefs, NULL);
  full = kvs_preset_list_events (KVS_PRESET_FULL, tracefs, NULL);
  for (char **event = events; *event; event++)
    {
      g_test_message ("%s", *event);
      g_assert_cmpuint (count_event (lean, *event), ==, in_lean);
      g_assert_cmpuint (count_event (full, *event), ==, in_full);
    }
  for (guint i = 0; i < full->len; i++)
    g_assert_true (kvs_tracefs_has_event (tracefs, g_array_index (full, KvsPresetEvent, i).name));
}

static void
test_presets (void)
{
  /* What version 0.1 recorded. */
  check_presets ("kvm:kvm_cpuid kvm:kvm_enter kvm:kvm_entry kvm:kvm_exit kvm:kvm_exit_cache "
                 "kvm:kvm_exit_gspr kvm:kvm_exit_idle kvm:kvm_fast_mmio kvm:kvm_fpu "
                 "kvm:kvm_get_timer_map kvm:kvm_handle_sys_reg kvm:kvm_hv_hypercall "
                 "kvm:kvm_hvc_arm64 kvm:kvm_hypercall kvm:kvm_mmio kvm:kvm_msr kvm:kvm_pio "
                 "kvm:kvm_reenter kvm:kvm_s390_handle_diag kvm:kvm_s390_handle_sigp "
                 "kvm:kvm_s390_intercept_instruction kvm:kvm_s390_intercept_prog "
                 "kvm:kvm_s390_sie_enter kvm:kvm_s390_sie_exit kvm:kvm_timer_restore_state "
                 "kvm:kvm_userspace_exit kvm:kvm_vmgexit_enter kvm_hv:kvm_guest_enter "
                 "kvm_hv:kvm_guest_exit kvm_hv:kvm_hcall_enter kvm_hv:kvm_hcall_exit "
                 "kvm_hv:kvmppc_run_vcpu_enter sched:sched_switch sched:sched_wakeup",
                 TRUE, TRUE);
  check_presets ("sched:sched_waking kvm:kvm_vcpu_wakeup kvm:kvm_halt_poll_ns kvm:kvm_wfx_arm64 "
                 "kvm:kvm_nested_vmexit kvm:kvm_nested_vmexit_inject kvm:kvm_nested_vmenter "
                 "kvm:kvm_inj_exception kvm:kvm_emulate_insn",
                 TRUE, TRUE);
  check_presets ("irq:irq_handler_entry irq:irq_handler_exit irq:softirq_entry irq:softirq_exit "
                 "irq_vectors:local_timer_entry irq_vectors:local_timer_exit "
                 "irq_vectors:reschedule_entry irq_vectors:call_function_single_exit "
                 "kvm:kvm_apic_accept_irq kvm:kvm_apicv_accept_irq kvm:kvm_inj_virq",
                 FALSE, TRUE);
  check_presets ("kvm:kvm_age_hva irq:softirq_raise irq_vectors:vector_alloc", FALSE, FALSE);
}

static void
test_tracefs (void)
{
  const KvsHost *host = fake_host_new ();
  g_autoptr (GError) error = NULL;
  g_autofree char *tracefs = NULL;

  fake_host_remove ("sys/kernel/tracing");
  g_assert_null (kvs_host_find_tracefs (host, &error));
  kvs_assert_contains (error->message, geteuid () == 0 ? "CONFIG_FTRACE" : "sudo");

  fake_host_write ("sys/kernel/debug/tracing/instances/other/tracing_on", "1\n");
  tracefs = kvs_host_find_tracefs (host, NULL);
  g_assert_cmpstr (tracefs, ==, fake_host_path ("sys/kernel/debug/tracing"));
}

static void
test_buffer_size (void)
{
  const KvsHost *host = fake_host_new ();

  g_assert_cmpuint (kvs_host_choose_buffer_kib (host, 4), ==, 65536);
  g_assert_cmpuint (kvs_host_choose_buffer_kib (host, 100), ==, 8000);
  g_assert_cmpuint (kvs_host_choose_buffer_kib (host, 4096), ==, 1024);
  fake_host_write ("proc/meminfo", "MemTotal: 4000000000 kB\nMemAvailable: 3000000000 kB\n");
  g_assert_cmpuint (kvs_host_choose_buffer_kib (host, 512), ==, 8192);
}

static void
test_memory_sampling (void)
{
  static const char *const signs[] = { "cpu/events/mem-loads", "cpu_core/events/mem-loads",
                                       "ibs_op/type", "arm_spe_0/type" };

  for (gsize i = 0; i < G_N_ELEMENTS (signs); i++)
    {
      const KvsHost *host = fake_host_new ();
      g_autofree char *path = g_strconcat ("sys/bus/event_source/devices/", signs[i], NULL);

      fake_host_write ("sys/bus/event_source/devices/cpu/events/cpu-cycles", "");
      g_assert_false (kvs_host_can_sample_memory (host));
      fake_host_write (path, "");
      g_assert_true (kvs_host_can_sample_memory (host));
    }
}

/* Finishes @watch and checks the map for the vCPU threads @vcpus, which end with 0. */
static void
assert_map (KvsVmWatch *watch, const gint32 *vcpus, const char *expected)
{
  g_autoptr (KvsRecording) recording = kvs_recording_new ("trace.dat");
  g_autoptr (GHashTable) set = g_hash_table_new (NULL, NULL);
  g_autoptr (GBytes) map = NULL;
  g_autofree char *text = NULL;

  for (; *vcpus; vcpus++)
    g_hash_table_add (set, GINT_TO_POINTER (*vcpus));
  kvs_recording_set_task (recording, 400, KVS_UNKNOWN, "from-trace");
  kvs_vm_watch_finish (watch, fake_host_path ("sys/kernel/tracing"));
  kvs_vm_watch_describe (watch, set, recording);
  map = kvs_vm_map_format (recording);
  text = g_strdelimit (g_strndup (g_bytes_get_data (map, NULL), g_bytes_get_size (map)), "\t", ' ');
  g_assert_cmpstr (strchr (text, '\n') + 1, ==, expected);
}

static void
test_vms_come_and_go (void)
{
  static const char uevent[] =
      "change@/devices/virtual/misc/kvm\0EVENT=create\0PID=300\0DEVNAME=kvm";
  const KvsHost *host = fake_host_new ();
  g_autoptr (KvsVmWatch) watch = NULL;

  fake_host_add_thread (50, 50, "find", "find|-name|no-vm");
  fake_host_add_thread (100, 100, "qemu", "qemu|-name|ends");
  fake_host_add_thread (100, 101, "CPU 0/KVM", "");

  watch = kvs_vm_watch_new (host);

  fake_host_remove ("proc/100");
  fake_host_remove ("proc/101");
  fake_host_add_thread (200, 200, "crosvm", "crosvm|run");
  fake_host_add_thread (300, 300, "qemu", "qemu|-name|brief");
  kvs_vm_watch_handle_uevent (watch, uevent, sizeof uevent - 1);
  fake_host_remove ("proc/300");
  fake_host_write ("sys/kernel/tracing/saved_tgids", "50 50\n301 300\n400 400\n401 400\n");

  assert_map (watch, (const gint32[]){ 101, 200, 301, 401, 999, 0 },
              "process 100 ends\nprocess 200 crosvm\nprocess 300 brief\nprocess 400 from-trace\n"
              "thread 100 100 qemu\nthread 101 100 CPU 0/KVM\nthread 200 200 crosvm\n"
              "thread 300 300 qemu\nthread 301 300 \nthread 400 400 from-trace\nthread 401 400 \n");
}

static void
test_reused_thread_id (void)
{
  const KvsHost *host = fake_host_new ();
  g_autoptr (KvsVmWatch) watch = NULL;

  fake_host_add_thread (100, 100, "stays", "vmm");
  fake_host_add_thread (200, 200, "ends", "vmm");
  watch = kvs_vm_watch_new (host);
  fake_host_remove ("proc/200");
  /* The first is left over from earlier tracing; the second took the id over. */
  fake_host_write ("sys/kernel/tracing/saved_tgids", "100 7\n200 8\n");
  assert_map (watch, (const gint32[]){ 100, 200, 0 }, "process 100 stays\nthread 100 100 stays\n");
}

static void
test_pid_namespace (void)
{
  const KvsHost *host = fake_host_new ();
  g_autoptr (KvsVmWatch) watch = NULL;

  fake_host_add_thread (400, 400, "unrelated", "sh|-name|unrelated");
  fake_host_write ("proc/self/ns/net", "");
  g_assert_cmpint (symlink ("pid:[4026532999]", fake_host_path ("proc/self/ns/pid")), ==, 0);
  fake_host_write ("sys/kernel/tracing/saved_tgids", "401 400\n");
  watch = kvs_vm_watch_new (host);
  assert_map (watch, (const gint32[]){ 401, 0 }, "process 400 from-trace\nthread 401 400 \n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/host/vm-names", test_vm_names);
  g_test_add_func ("/host/events", test_events);
  g_test_add_func ("/host/presets", test_presets);
  g_test_add_func ("/host/tracefs", test_tracefs);
  g_test_add_func ("/host/buffer-size", test_buffer_size);
  g_test_add_func ("/host/memory-sampling", test_memory_sampling);
  g_test_add_func ("/host/vms-come-and-go", test_vms_come_and_go);
  g_test_add_func ("/host/reused-thread-id", test_reused_thread_id);
  g_test_add_func ("/host/pid-namespace", test_pid_namespace);
  return g_test_run ();
}
