/* Memory samples of one program on two NUMA nodes: a few hot lines in a large, quiet heap. */
#include "workload.h"

#include <inttypes.h>
#include <linux/perf_event.h>

#define PID 3000
#define LINE_SIZE 64
#define N_HOT_LINES 48
#define N_LINES 100000
#define TEXT 0x400000
#define HEAP G_GUINT64_CONSTANT (0x7f0000000000)
#define HIT(op, level, snoop)                                                                      \
  (PERF_MEM_S (OP, op) | PERF_MEM_S (LVL, HIT) | PERF_MEM_S (LVL, level) |                         \
   PERF_MEM_S (SNOOP, snoop))

typedef enum
{
  STORE,
  L1_LOAD,
  L3_LOAD,
  LOCAL_HITM,
  REMOTE_HITM,
  N_KINDS
} Kind;

static const struct
{
  guint64 data_src;
  guint cycles;
} kinds[N_KINDS] = {
  [STORE] = { HIT (STORE, L1, NONE), 0 },
  [L1_LOAD] = { HIT (LOAD, L1, NONE), 30 },
  [L3_LOAD] = { HIT (LOAD, L3, NONE), 70 },
  [LOCAL_HITM] = { HIT (LOAD, L3, HITM), 150 },
  [REMOTE_HITM] = { HIT (LOAD, REM_CCE1, HITM), 350 },
};

void
kvs_sample_memory (KvsSynth *s, const KvsWorkload *workload, FILE *answers)
{
  guint64 random = 0, time = 1000000000;
  guint64 counts[N_HOT_LINES][N_KINDS] = { { 0 } };
  kvs_synth_thread (s, PID, PID, "server");
  /* Generated code, so that neither side spends time on symbols. */
  kvs_synth_map (
      s, &(KvsSynthMap){ .pid = PID, .start = TEXT, .length = 1 << 20, .executable = TRUE });
  kvs_synth_map (s, &(KvsSynthMap){ .pid = PID, .start = HEAP, .length = 1 << 30 });
  for (guint i = 0; i < workload->n_vcpus; i++)
    kvs_synth_fork (s, time, PID, PID, PID + 1 + i);

  for (guint64 i = 0; i < workload->n_events; i++)
    {
      guint thread = kvs_random_below (&random, workload->n_vcpus);
      guint line =
          kvs_random_below (&random, kvs_random_below (&random, 3) ? N_LINES : N_HOT_LINES);
      Kind kind = kvs_random_below (&random, line < N_HOT_LINES ? N_KINDS : LOCAL_HITM);
      time += 1 + kvs_random_below (&random, 20000);
      kvs_synth_access (
          s, &(KvsSynthAccess){
                 .time = time,
                 .cpu = thread % workload->n_cpus,
                 .tid = PID + 1 + thread,
                 .ip = TEXT + 0x100 * (line % 64) + 4 * (kind == STORE),
                 .address = HEAP + LINE_SIZE * line + 8 * (thread % 8),
                 .data_src = kinds[kind].data_src,
                 .weight = kinds[kind].cycles + kvs_random_below (&random, kinds[kind].cycles),
             });
      if (line < N_HOT_LINES)
        counts[line][kind]++;
    }

  fputs ("address,local_hitm,remote_hitm,loads,stores\n", answers);
  for (guint line = 0; line < N_HOT_LINES; line++)
    {
      const guint64 *n = counts[line];
      fprintf (answers, "%#" PRIx64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n",
               HEAP + LINE_SIZE * line, n[LOCAL_HITM], n[REMOTE_HITM],
               n[L1_LOAD] + n[L3_LOAD] + n[LOCAL_HITM] + n[REMOTE_HITM], n[STORE]);
    }
}
