#include "common.h"

#include <inttypes.h>
#include <string.h>

KvsSynth *
kvs_two_vms (const KvsSynthMachine *machine)
{
  KvsSynth *s = kvs_synth_new (machine);
  kvs_synth_thread (s, VM1, VM1, "qemu-one");
  kvs_synth_thread (s, VM2, VM2, "qemu-two");
  kvs_synth_thread (s, WORKER, WORKER, "kworker/0:1");
  kvs_synth_vcpu (s, VM1, A, 0);
  kvs_synth_vcpu (s, VM1, B, 1);
  kvs_synth_vcpu (s, VM2, C, 0);
  return s;
}

static GStrv
command_line (const char *path, const char *command)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) words = g_strsplit (command, " ", -1);
  g_strv_builder_add (builder, kvs_test_built ("kvmscope-cli"));
  g_strv_builder_addv (builder, (const char **) words);
  g_strv_builder_add (builder, path);
  return g_strv_builder_end (builder);
}

KvsRun *
kvs_ask (const char *path, const char *command)
{
  g_auto (GStrv) argv = command_line (path, command);
  return kvs_run_argv (NULL, (const char *const *) argv);
}

KvsCsv *
kvs_ask_csv (const char *path, const char *command)
{
  g_auto (GStrv) argv = command_line (path, command);
  return kvs_csv_from_argv ((const char *const *) argv);
}

void
kvs_expect_in (const char *where, const char *path, const char *command, const char *columns,
               const char *rows)
{
  g_autofree char *context = g_strdup_printf ("%s: %s %s", where, command, path);
  g_autoptr (KvsCsv) csv = kvs_ask_csv (path, command);
  kvs_csv_check_rows (context, csv, columns, rows);
}

void
kvs_expect (const char *where, KvsSynth *s, const char *command, const char *columns,
            const char *rows)
{
  kvs_expect_in (where, kvs_synth_save_dat (s, "trace.dat", NULL), command, columns, rows);
  kvs_expect_in (where, kvs_synth_save_perf (s, "perf.data", NULL), command, columns, rows);
}

void
kvs_expect_refusal (const char *where, const char *path, const char *command, const char *cause)
{
  g_autoptr (KvsRun) run = kvs_ask (path, command);
  g_autofree char *name = g_path_get_basename (path);
  kvs_run_check_status (where, run, 1);
  g_assert_cmpstr (run->out, ==, "");
  kvs_test_check_contains (where, run->err, name, TRUE);
  if (!strcasestr (strstr (run->err, name) + strlen (name), cause))
    g_error ("%s: \"%s\" should be in: %s", where, cause, run->err);
}

char *
kvs_emit_traffic (KvsSynth *s, gboolean migrate)
{
  static const int threads[] = { A, B, C };
  static const struct
  {
    guint32 code;
    const char *name;
  } reasons[] = {
    { KVS_VMX_CPUID, "CPUID" },
    { KVS_VMX_HLT, "HLT" },
    { KVS_VMX_IO, "IO_INSTRUCTION" },
    { KVS_VMX_EPT_VIOLATION, "EPT_VIOLATION" },
  };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  GString *rows = g_string_new (NULL);
  guint64 time = G_GUINT64_CONSTANT (7000000000000);
  kvs_synth_declare (s, "other:chatter", "u8 level; __data_loc char[] text", NULL);
  for (guint i = 0; i < KVS_TRAFFIC_EXITS; i++)
    {
      guint thread = g_rand_int_range (random, 0, G_N_ELEMENTS (threads));
      guint reason = g_rand_int_range (random, 0, G_N_ELEMENTS (reasons));
      guint cpu = migrate ? (guint) g_rand_int_range (random, 0, 4) : thread;
      guint64 duration = g_rand_int_range (random, 2, i % 100 ? 50000 : G_MAXINT32);
      int tid = threads[thread];
      kvs_synth_exit (s, time, cpu, tid, reasons[reason].code);
      if (i % 3 == 0)
        kvs_synth_emit (s, time + 1, cpu, tid, "chatter", "text=%0*u", 1 + (int) i % 200, i);
      kvs_synth_entry (s, time + duration, migrate && i % 5 == 0 ? (cpu + 1) % 4 : cpu, tid);
      g_string_append_printf (rows, "%s%" PRIu64 ",%" PRIu64 ",%d,%u,%s", i ? " " : "", time,
                              duration, tid, cpu, reasons[reason].name);
      time += duration + g_rand_int_range (random, 1, 9000);
    }
  return g_string_free (rows, FALSE);
}

const char *
kvs_compress (const char *program, const char *path, const char *name)
{
  const char *packed = kvs_test_scratch (name);
  g_autoptr (KvsRun) run = kvs_run ("sh", "-c", "\"$0\" -1 <\"$1\" >\"$2\"", program, path, packed);
  kvs_assert_status (run, 0);
  return packed;
}

const char *
kvs_patched (const char *path, const char *from, const char *to)
{
  g_autoptr (GByteArray) bytes = g_bytes_unref_to_array (kvs_test_read (path));
  guint8 *found = memmem (bytes->data, bytes->len, from, strlen (from));
  g_assert_nonnull (found);
  memmove (found, to, strlen (from));
  return kvs_test_write ("patched", bytes->data, bytes->len);
}

guint
kvs_compare_readers (const char *path, const char *command)
{
  g_autoptr (KvsRun) direct = kvs_cli (command, path, "--format=csv");
  g_autoptr (KvsRun) library = kvs_cli (command, path, "--format=csv", "--reader=libtracecmd");
  kvs_assert_status (direct, 0);
  kvs_assert_status (library, 0);
  g_assert_cmpstr (direct->out, ==, library->out);
  g_autoptr (KvsCsv) csv = kvs_csv_parse (direct->out);
  return kvs_csv_n_rows (csv);
}
