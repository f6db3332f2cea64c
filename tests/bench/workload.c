/* Writes one simulated workload in several formats, with its right answers. */
#include "workload.h"
#include "support/synth-bytes.h"

#include <stdlib.h>

/* As on a distribution's kernel. */
#define N_SYMBOLS 120000
/* perf empties its buffers when one of them has about 256 KiB. */
#define RECORDS_PER_CPU_AND_ROUND 2000

static FILE *
create (const char *stem, const char *suffix)
{
  g_autofree char *path = g_strconcat (stem, suffix, NULL);
  return kvs_file_create (path);
}

static void
open_recordings (KvsSynth *s, const char *stem, const char *formats, const KvsSynthPerf *perf)
{
  g_autofree char *plain_path = g_strconcat (stem, ".trace.dat", NULL);
  g_autofree char *zstd_path = g_strconcat (stem, ".zstd.trace.dat", NULL);
  g_autofree char *perf_path = g_strconcat (stem, perf->pipe ? ".pipe" : "", ".perf.data", NULL);
  if (strstr (formats, "plain"))
    kvs_synth_stream_dat (s, plain_path, &(KvsSynthDat){ .cpustat = TRUE, .n_symbols = N_SYMBOLS });
  if (strstr (formats, "zstd"))
    kvs_synth_stream_dat (
        s, zstd_path,
        &(KvsSynthDat){ .compression = "zstd", .cpustat = TRUE, .n_symbols = N_SYMBOLS });
  if (strstr (formats, "perf"))
    kvs_synth_stream_perf (s, perf_path, perf);
}

static void
write_host (const KvsWorkload *workload, const char *stem, const char *formats)
{
  KvsSynth *s = kvs_synth_new (&(KvsSynthMachine){ .n_cpus = workload->n_cpus });
  KvsHost *host = kvs_host_new (s, workload);
  open_recordings (s, stem, formats,
                   &(KvsSynthPerf){ .pipe = strstr (formats, "perf-pipe") != NULL,
                                    .round_length = RECORDS_PER_CPU_AND_ROUND * workload->n_cpus });
  kvs_host_run (host);
  kvs_synth_free (s);

  FILE *reports = create (stem, ".expected.csv");
  FILE *vcpus = create (stem, ".vcpus.csv");
  kvs_host_print_reports (host, reports);
  kvs_host_print_vcpus (host, vcpus);
  kvs_file_close (reports);
  kvs_file_close (vcpus);
  kvs_host_print_size (host, stdout);
  kvs_host_free (host);
}

static void
write_memory (const KvsWorkload *workload, const char *stem)
{
  g_autofree char *first_node = g_strdup_printf ("0-%u", workload->n_cpus / 2 - 1);
  g_autofree char *second_node =
      g_strdup_printf ("%u-%u", workload->n_cpus / 2, workload->n_cpus - 1);
  const char *const nodes[] = { first_node, second_node, NULL };
  g_autoptr (KvsSynth) s = kvs_synth_new (&(KvsSynthMachine){ .n_cpus = workload->n_cpus });
  open_recordings (s, stem, "perf",
                   &(KvsSynthPerf){ .round_length = RECORDS_PER_CPU_AND_ROUND * workload->n_cpus,
                                    .memory_events = TRUE,
                                    .numa_nodes = nodes });
  FILE *answers = create (stem, ".c2c.csv");
  kvs_sample_memory (s, workload, answers);
  kvs_file_close (answers);
  printf ("events %" G_GUINT64_FORMAT "\n", workload->n_events);
}

int
main (int argc, char **argv)
{
  gint64 n_events = 1000000;
  int n_cpus = 2, n_vcpus = 4, n_tasks = 0, n_mmio_pages = 0, n_addresses = 0;
  g_autofree char *mix = NULL;
  g_autofree char *formats = NULL;
  const GOptionEntry entries[] = {
    { "events", 0, 0, G_OPTION_ARG_INT64, &n_events, "About this many events (1000000)", "N" },
    { "cpus", 0, 0, G_OPTION_ARG_INT, &n_cpus, "Host CPUs (2)", "N" },
    { "vcpus", 0, 0, G_OPTION_ARG_INT, &n_vcpus, "vCPUs, or threads that use memory (4)", "N" },
    { "tasks", 0, 0, G_OPTION_ARG_INT, &n_tasks, "Busy tasks that are no vCPUs (0)", "N" },
    { "mmio-pages", 0, 0, G_OPTION_ARG_INT, &n_mmio_pages, "Exit only to write to N pages", "N" },
    { "addresses", 0, 0, G_OPTION_ARG_INT, &n_addresses, "Exit from N guest addresses", "N" },
    { "mix", 0, 0, G_OPTION_ARG_STRING, &mix, "full, idle, interrupts, exits or memory", "MIX" },
    { "formats", 0, 0, G_OPTION_ARG_STRING, &formats, "Some of plain,zstd,perf (all)", "LIST" },
    { NULL },
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("STEM");
  g_option_context_add_main_entries (context, entries, NULL);
  gboolean parsed = g_option_context_parse (context, &argc, &argv, NULL);
  gboolean memory = g_strcmp0 (mix, "memory") == 0, exits_only = g_strcmp0 (mix, "exits") == 0;
  gboolean interrupts = g_strcmp0 (mix, "interrupts") == 0, idle = g_strcmp0 (mix, "idle") == 0;
  if (!parsed || argc != 2 || n_events < 1 || n_cpus < 1 + memory || n_vcpus < 1 || n_tasks < 0 ||
      n_mmio_pages < 0 || n_addresses < 0 ||
      (mix && !memory && !exits_only && !interrupts && !idle && !g_str_equal (mix, "full")))
    {
      g_autofree char *help = g_option_context_get_help (context, TRUE, NULL);
      fputs (help, stderr);
      return 2;
    }

  KvsWorkload workload = { n_events, n_cpus,  n_vcpus,      exits_only, interrupts,
                           idle,     n_tasks, n_mmio_pages, n_addresses };
  g_autofree char *stem = g_canonicalize_filename (argv[1], NULL);
  if (memory)
    write_memory (&workload, stem);
  else
    write_host (&workload, stem, formats ?: "plain,zstd,perf");
  return EXIT_SUCCESS;
}
