/* Running out of memory ends in our message, and never in a crash or a false one. */

#include "base/memory.h"
#include "support/support.h"

static void
put (const char *root, const char *name, const char *text)
{
  g_autofree char *path = g_build_filename (root, name, NULL);
  g_autofree char *folder = g_path_get_dirname (path);

  g_assert_no_errno (g_mkdir_with_parents (folder, 0700));
  g_assert_true (g_file_set_contents_full (path, text, -1, 0, 0600, NULL));
}

static void
test_machine (void)
{
  const char *root = kvs_test_scratch ("machine");

  g_assert_cmpuint (kvs_measure_free_memory (root), >, 0);
  put (root, "proc/meminfo", "MemFree: 10 kB\nMemAvailable:  900000 kB\n");
  g_assert_cmpuint (kvs_measure_free_memory (root), >, 0);
  put (root, "proc/meminfo", "MemFree: 10 kB\nMemAvailable:  9000 kB\n");
  g_assert_cmpuint (kvs_measure_free_memory (root), ==, 0);
}

static void
test_cgroup_v2 (void)
{
  /* The top one has a limit inside a container. */
  static const char *const groups[] = { "a.slice/b.slice/c.scope", "a.slice/b.slice", "a.slice",
                                        "" };
  const char *root = kvs_test_scratch ("v2");

  put (root, "proc/self/cgroup", "1:name=systemd:/\n0::/a.slice/b.slice/c.scope\n");
  put (root, "sys/fs/cgroup/other.slice/memory.max", "1000\n");
  put (root, "sys/fs/cgroup/other.slice/memory.stat", "anon 1000\n");
  for (guint i = 0; i < G_N_ELEMENTS (groups); i++)
    {
      g_autofree char *group = g_build_filename (root, "sys/fs/cgroup", groups[i], NULL);

      put (group, "memory.max", "1000000000\n");
      put (group, "memory.stat", "anon 500000000\nfile 499000000\n");
      g_assert_cmpuint (kvs_measure_free_memory (root), >, 0);
      put (group, "memory.stat", "anon 990000000\nfile 0\n");
      g_assert_cmpuint (kvs_measure_free_memory (root), ==, 0);
      put (group, "memory.max", "max\n");
      g_assert_cmpuint (kvs_measure_free_memory (root), >, 0);
    }
}

static void
test_cgroup_v1 (void)
{
  const char *root = kvs_test_scratch ("v1");

  put (root, "proc/self/cgroup", "5:cpu,cpuacct:/\n4:memory:/a/b\n0::/\n");
  put (root, "sys/fs/cgroup/memory/a/b/memory.limit_in_bytes", "9223372036854771712\n");
  put (root, "sys/fs/cgroup/memory/a/memory.limit_in_bytes", "1000000000\n");
  put (root, "sys/fs/cgroup/memory/a/memory.stat", "rss 0\ntotal_rss 500000000\n");
  g_assert_cmpuint (kvs_measure_free_memory (root), >, 0);
  put (root, "sys/fs/cgroup/memory/a/memory.stat", "rss 0\ntotal_rss 990000000\n");
  g_assert_cmpuint (kvs_measure_free_memory (root), ==, 0);
}

/* Raises the limit until the command works. The steps are fine where most allocations fail. */
static void
sweep_address_space (const char *command, const char *path)
{
  g_autoptr (KvsRun) unlimited = kvs_cli (command, path);
  guint n_refusals = 0;

  kvs_assert_status (unlimited, 0);
  for (guint kib = 8 << 10; kib < 4 << 20; kib += n_refusals < 48 ? 96 : kib / 4)
    {
      g_autofree char *script = g_strdup_printf ("ulimit -v %u; exec \"$@\"", kib);
      g_autoptr (KvsRun) run =
          kvs_run ("sh", "-c", script, "sh", kvs_test_built ("kvmscope-cli"), command, path);
      g_autoptr (KvsRun) start = NULL;

      if (run->status == 0)
        {
          g_assert_cmpstr (run->out, ==, unlimited->out);
          g_assert_cmpuint (n_refusals, >, 0);
          return;
        }
      /* Nothing can be done where the libraries fail before main (). */
      if (n_refusals == 0)
        start = kvs_run ("sh", "-c", script, "sh", kvs_test_built ("kvmscope-cli"), "--version");
      if (start && start->status != 0)
        continue;
      kvs_assert_status (run, 1);
      kvs_assert_contains (run->err, "not enough memory");
      n_refusals++;
    }
  g_assert_not_reached ();
}

static void
test_address_space (void)
{
  static const char text[] = "vmm-41 [000] 1.000001: kvm_exit: reason HLT rip 0x1 info 0 0\n"
                             "vmm-41 [000] 1.000003: kvm_entry: vcpu 0\n";
  g_autoptr (KvsRun) start = kvs_run ("sh", "-c", "ulimit -v 1000000; exec \"$0\" --version",
                                      kvs_test_built ("kvmscope-cli"));

  if (start->status != 0)
    {
      g_test_skip ("a sanitizer needs all of the address space");
      return;
    }
  sweep_address_space ("report", kvs_test_data ("x86/known.trace.dat"));
  sweep_address_space ("events", kvs_test_data ("x86/known-v6.trace.dat"));
  sweep_address_space ("vcpus", kvs_test_data ("x86/known.perf.data"));
  sweep_address_space ("exits", kvs_test_data ("x86/zstd.perf.data"));
  sweep_address_space ("info", kvs_test_write ("text", text, -1));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/memory/machine", test_machine);
  g_test_add_func ("/memory/cgroup-v2", test_cgroup_v2);
  g_test_add_func ("/memory/cgroup-v1", test_cgroup_v1);
  g_test_add_func ("/memory/address-space", test_address_space);
  return g_test_run ();
}
