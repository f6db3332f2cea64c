#include "fake-host.h"

#include "support/support.h"

#include <string.h>

const char *
fake_host_path (const char *relative)
{
  g_autofree char *name = g_build_filename ("host", relative, NULL);

  return kvs_test_scratch (name);
}

static void
write_bytes (const char *relative, const char *data, gssize size)
{
  g_autofree char *folder = g_path_get_dirname (fake_host_path (relative));

  g_assert_cmpint (g_mkdir_with_parents (folder, 0755), ==, 0);
  g_assert_true (g_file_set_contents_full (fake_host_path (relative), data, size,
                                           G_FILE_SET_CONTENTS_NONE, 0755, NULL));
}

void
fake_host_write (const char *relative, const char *text)
{
  write_bytes (relative, text, -1);
}

void
fake_host_remove (const char *relative)
{
  if (g_file_test (fake_host_path (relative), G_FILE_TEST_EXISTS))
    kvs_test_remove_tree (fake_host_path (relative));
}

void
fake_host_add_event (const char *event)
{
  g_autofree char *format = g_strdup_printf ("sys/kernel/tracing/events/%s/format", event);

  fake_host_write (g_strdelimit (format, ":", '/'), "");
}

const KvsHost *
fake_host_new (void)
{
  static const char *const events[] = { "kvm:kvm_entry",      "kvm:kvm_exit",
                                        "kvm:kvm_pio",        "kvm:kvm_emulate_insn",
                                        "sched:sched_switch", "sched:sched_wakeup",
                                        "irq:softirq_entry" };
  static KvsHost host;

  fake_host_remove ("");
  fake_host_write ("proc/meminfo", "MemTotal: 16000000 kB\nMemAvailable:    8000000 kB\n");
  fake_host_write ("sys/kernel/tracing/instances/other/tracing_on", "1\n");
  for (gsize i = 0; i < G_N_ELEMENTS (events); i++)
    fake_host_add_event (events[i]);
  host = (KvsHost){ .proc = fake_host_path ("proc"), .sys = fake_host_path ("sys") };
  return &host;
}

void
fake_host_add_thread (gint32 pid, gint32 tid, const char *comm, const char *cmdline)
{
  g_autofree char *status =
      g_strdup_printf ("Name:\t%s\nState:\tS (sleeping)\nTgid:\t%d\n", comm, pid);
  g_autofree char *comm_line = g_strconcat (comm, "\n", NULL);
  g_autofree char *arguments = g_strdelimit (g_strdup (cmdline), "|", '\0');
  char path[64];

  g_snprintf (path, sizeof path, "proc/%d/task/%d/comm", pid, tid);
  fake_host_write (path, comm_line);
  g_snprintf (path, sizeof path, "proc/%d/comm", tid);
  fake_host_write (path, comm_line);
  g_snprintf (path, sizeof path, "proc/%d/status", tid);
  fake_host_write (path, status);
  g_snprintf (path, sizeof path, "proc/%d/cmdline", tid);
  write_bytes (path, arguments, *cmdline ? strlen (cmdline) + 1 : 0);
}
