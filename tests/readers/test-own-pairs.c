/* --pair BEGIN:END[:FIELD]. */
#include "common.h"

#define FAULTS "report --pair kvm_page_fault:kvm_entry:error_code"
#define REQUESTS "report --pair request:reply"

static void
declare_requests (KvsSynth *s)
{
  kvs_synth_declare (s, "disk:request", "u16 queue; char device[8]", NULL);
  kvs_synth_declare (s, "disk:reply", "u16 queue", NULL);
  kvs_synth_span (s, 100, 0, A, KVS_VMX_CPUID, 10);
}

static void
test_keyed_by_a_field (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  for (guint i = 1; i <= 3; i++)
    {
      kvs_synth_exit (s, 1000 * i, 0, A, KVS_VMX_EPT_VIOLATION);
      kvs_synth_emit (s, 1000 * i + 50, 0, A, "kvm_page_fault", "error_code=%u", i == 2 ? 4 : 6);
      kvs_synth_entry (s, 1000 * i + 50 + 100 * i, 1, A);
    }
  expect (s, FAULTS, "samples,total_ns,max_ns", "2,400,300 1,200,200");
  expect (s, FAULTS " --from 0.000002", "samples,total_ns", "1,200 1,300");
  expect (s, FAULTS " --event vmexit", "name,total_ns", "EPT_VIOLATION,750");
  g_autoptr (KvsCsv) csv = kvs_ask_csv (kvs_synth_save_dat (s, "trace.dat", NULL), FAULTS);
  g_assert_true (g_str_has_suffix (kvs_csv_at (csv, 0, "name"), "6"));
  g_assert_true (g_str_has_suffix (kvs_csv_at (csv, 1, "name"), "4"));
}

static void
test_same_rules_as_the_reports (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  declare_requests (s);
  kvs_synth_emit (s, 500, 0, A, "reply", NULL);
  kvs_synth_emit (s, 1000, 0, A, "request", NULL);
  kvs_synth_emit (s, 1200, 0, A, "request", NULL);
  kvs_synth_emit (s, 1300, 0, B, "reply", NULL);
  kvs_synth_emit (s, 1500, 0, A, "reply", NULL);
  kvs_synth_emit (s, 1600, 0, A, "reply", NULL);
  kvs_synth_emit (s, 2000, 0, A, "request", NULL);
  kvs_synth_lose (s, 0, 2);
  kvs_synth_emit (s, 3000, 0, A, "reply", NULL);
  expect (s, REQUESTS, "samples,total_ns", "1,300");
}

static void
test_across_exits (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  declare_requests (s);
  kvs_synth_emit (s, 1000, 0, A, "request", NULL);
  kvs_synth_span (s, 1100, 0, A, KVS_VMX_CPUID, 10);
  kvs_synth_span (s, 1200, 0, A, KVS_VMX_CPUID, 10);
  kvs_synth_emit (s, 1500, 0, A, "reply", NULL);
  expect (s, REQUESTS, "samples,total_ns", "1,500");
}

static void
test_on_any_thread (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  declare_requests (s);
  kvs_synth_emit (s, 1000, 1, WORKER, "request", NULL);
  kvs_synth_emit (s, 1700, 1, WORKER, "reply", NULL);
  expect (s, REQUESTS, "samples,total_ns", "1,700");
}

static void
test_entry_to_exit (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_entry (s, 100, 0, A);
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_CPUID, 300);
  kvs_synth_span (s, 2000, 0, A, KVS_VMX_CPUID, 300);
  expect (s, "report --pair kvm_entry:kvm_exit", "samples,total_ns", "2,1600");
}

static void
test_event_to_its_next (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  declare_requests (s);
  for (guint i = 1; i <= 3; i++)
    kvs_synth_emit (s, 1000 * i * i, 0, A, "request", NULL);
  expect (s, "report --pair request:request", "samples,min_ns,max_ns", "2,3000,5000");
}

static void
expect_hint (const char *path, const char *command, const char *hint)
{
  g_autoptr (KvsRun) run = kvs_ask (path, command);
  g_assert_true (run->status == 1 || run->status == 2);
  g_assert_cmpstr (run->out, ==, "");
  kvs_assert_contains (run->err, hint);
}

static void
test_wrong_names (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  declare_requests (s);
  kvs_synth_emit (s, 1000, 0, A, "request", NULL);
  kvs_synth_emit (s, 1500, 0, A, "reply", NULL);
  const char *path = kvs_synth_save_dat (s, "trace.dat", NULL);
  expect_hint (path, "report --pair requets:reply", "request");
  expect_hint (path, "report --pair request:answer", "reply");
  expect_hint (path, REQUESTS ":lane", "queue");
  expect_hint (path, "report --pair request", "BEGIN:END");
  expect_hint (path, "report --pair :", "BEGIN:END");
}

static void
test_too_many (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  g_autoptr (GString) command = g_string_new ("report");
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_CPUID, 300);
  for (guint i = 0; i < 17; i++)
    g_string_append (command, " --pair kvm_exit:kvm_entry");
  expect_hint (kvs_synth_save_dat (s, "trace.dat", NULL), command->str, "16");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/own-pairs/keyed-by-a-field", test_keyed_by_a_field);
  g_test_add_func ("/own-pairs/same-rules-as-the-reports", test_same_rules_as_the_reports);
  g_test_add_func ("/own-pairs/across-exits", test_across_exits);
  g_test_add_func ("/own-pairs/on-any-thread", test_on_any_thread);
  g_test_add_func ("/own-pairs/entry-to-exit", test_entry_to_exit);
  g_test_add_func ("/own-pairs/event-to-its-next", test_event_to_its_next);
  g_test_add_func ("/own-pairs/wrong-names", test_wrong_names);
  g_test_add_func ("/own-pairs/too-many", test_too_many);
  return g_test_run ();
}
