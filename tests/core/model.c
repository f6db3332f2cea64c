#include "model.h"

#include "support/support.h"

/* That is more than two chunks. */
#define EXITS_PER_LANE 34000
#define SEED 20240607

static gint64
pick_length (GRand *random, guint max_bits)
{
  return g_rand_int_range (random, 1, 2 << g_rand_int_range (random, 0, (gint32) max_bits));
}

static void
write_exit (KvsSynth *s, GRand *random, ModelExit *exit, guint index)
{
  static const struct
  {
    const char *name;
    guint32 code;
  } reasons[] = {
    { "IO_INSTRUCTION", KVS_VMX_IO }, { "IO_INSTRUCTION", KVS_VMX_IO },
    { "IO_INSTRUCTION", KVS_VMX_IO }, { "HLT", KVS_VMX_HLT },
    { "CPUID", KVS_VMX_CPUID },       { "EPT_VIOLATION", KVS_VMX_EPT_VIOLATION },
  };
  guint choice = g_rand_int_range (random, 0, G_N_ELEMENTS (reasons));
  int tid = MODEL_FIRST_TID + (int) exit->lane;
  gint64 time = exit->start;

  exit->reason = reasons[choice].name;
  exit->is_idle = reasons[choice].code == KVS_VMX_HLT;
  kvs_synth_exit (s, time, exit->cpu, tid, reasons[choice].code);
  if (reasons[choice].code == KVS_VMX_IO)
    {
      /* One stretch has too many ports for its blocks to keep totals. */
      exit->port = 0x1000 + g_rand_int_range (random, 0, index / 3000 == 2 ? 2000 : 3);
      kvs_synth_emit (s, ++time, exit->cpu, tid, "kvm_pio", "rw=1 port=%u size=1 count=1",
                      exit->port);
    }
  if (g_rand_int_range (random, 0, 4) == 0)
    {
      exit->preemptor = g_rand_int_range (random, 500, 503);
      exit->preempted = pick_length (random, 16);
      exit->preempted_at = ++time;
      kvs_synth_switch (s, time, exit->cpu, tid, KVS_TASK_PREEMPTED, exit->preemptor);
      kvs_synth_switch (s, time += (gint64) exit->preempted, exit->cpu, exit->preemptor,
                        KVS_TASK_SLEEPING, tid);
    }
  if (exit->port && g_rand_boolean (random))
    {
      kvs_synth_emit (s, ++time, exit->cpu, tid, "kvm_userspace_exit", "reason=2");
      exit->vmm = pick_length (random, 14);
    }
  exit->end =
      time + (exit->vmm ? (gint64) exit->vmm : pick_length (random, exit->is_idle ? 24 : 12) - 1);
  kvs_synth_entry (s, exit->end, exit->cpu, tid);
}

static int
compare_exits (gconstpointer a, gconstpointer b)
{
  const ModelExit *left = a, *right = b;

  return left->start == right->start  ? (int) left->lane - (int) right->lane
         : left->start < right->start ? -1
                                      : 1;
}

static void
build (Model *model)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (SEED);
  g_autoptr (KvsSynth) s = kvs_synth_new (NULL);
  g_autoptr (GError) error = NULL;

  model->exits = g_array_new (FALSE, FALSE, sizeof (ModelExit));
  for (guint lane = 0; lane < MODEL_LANES; lane++)
    {
      gint64 time = 1000000000 + pick_length (random, 20);

      kvs_synth_vcpu (s, 100, MODEL_FIRST_TID + (int) lane, lane);
      for (guint i = 0; i < EXITS_PER_LANE; i++)
        {
          /* Each lane moves between two CPUs of its own. */
          ModelExit exit = { lane, time, .cpu = (gint32) (2 * lane + i / 700 % 2) };

          write_exit (s, random, &exit, i);
          time = exit.end + (i % 2500 == 2499 ? 5000000000 : pick_length (random, 15));
          exit.next_start = i + 1 < EXITS_PER_LANE ? time : exit.end;
          g_array_append_val (model->exits, exit);
        }
    }
  g_array_sort (model->exits, compare_exits);
  model->path = kvs_synth_save_dat (s, "model.dat", NULL);
  model->trace = kvs_trace_load (model->path, NULL, NULL, &error);
  g_assert_no_error (error);
}

const Model *
model_get (void)
{
  static Model model;

  if (!model.trace)
    build (&model);
  return &model;
}

void
model_pick_range (GRand *random, gint64 *from, gint64 *to)
{
  const GArray *exits = model_get ()->exits;
  gint32 first = g_rand_int_range (random, 0, (gint32) exits->len);
  gint32 last = first + (gint32) pick_length (random, 17) - 1;

  if (g_rand_int_range (random, 0, 8) == 0)
    first = 0;
  *from = g_array_index (exits, ModelExit, first).start + g_rand_int_range (random, -1, 2);
  *to = g_array_index (exits, ModelExit, MIN (last, (gint32) exits->len - 1)).start +
        g_rand_int_range (random, 0, 2);
  *to = MAX (*to, *from + 1);
}
