/* Writes the recording of the manual and of the window's test: four threads that count requests in
 * neighbouring words, and meet now and then at a queue's lock.
 *
 *   write-example OUT [calm | kvm]
 *
 * "calm" has no contention, and with "kvm" the threads are vCPUs. */

#include "scene.h"

#define PID 4200
#define N_THREADS 4
#define N_STEPS 6000
#define STEP 300000

static void
write_step (Scene *scene, const Workers *workers, GRand *rand, guint step, gboolean is_calm)
{
  int worker = g_rand_int_range (rand, 0, N_THREADS), tid = PID + 1 + worker;
  gboolean is_burst = step / 600 % 3 == 1;
  gboolean is_contended = !is_calm && g_rand_int_range (rand, 0, 100) < (is_burst ? 80 : 15);
  gboolean is_counting = g_rand_int_range (rand, 0, 100) < (step > N_STEPS * 4 / 5 ? 40 : 90);
  guint64 address = is_counting ? workers->counters + 8 * worker : workers->queue;
  guint64 contended_source = is_counting ? LOCAL_HITM : LOCKED_HITM;

  scene->ip = (is_counting ? workers->count_request : workers->push_job) + 0x14;
  scene->weight =
      is_contended ? g_rand_int_range (rand, 110, 190) : g_rand_int_range (rand, 30, 45);
  scene_access (scene, 1, tid, address, is_contended ? contended_source : L1_LOAD);
  scene_access (scene, 1, tid, address, STORE);
}

int
main (int argc, char **argv)
{
  g_return_val_if_fail (argc == 2 || argc == 3, 2);

  g_auto (Scene) scene = scene_new (NULL);
  g_autoptr (GRand) rand = g_rand_new_with_seed (3);
  gboolean has_vcpus = g_strcmp0 (argv[2], "kvm") == 0;

  kvs_synth_thread (scene.synth, PID, PID, "workers");
  for (int i = 0; i < N_THREADS; i++)
    if (has_vcpus)
      kvs_synth_vcpu (scene.synth, PID, PID + 1 + i, i);
    else
      kvs_synth_thread (scene.synth, PID, PID + 1 + i, "worker");

  Workers workers = scene_map_workers (&scene, PID, workers_path (), NULL);

  for (guint step = 0; step < N_STEPS; step++, scene.time += STEP)
    {
      int vcpu = step % N_THREADS;

      write_step (&scene, &workers, rand, step, g_strcmp0 (argv[2], "calm") == 0);
      if (has_vcpus)
        kvs_synth_span (scene.synth, scene.time, 1 + vcpu, PID + 1 + vcpu,
                        step % 3 ? KVS_VMX_IO : KVS_VMX_EPT_VIOLATION,
                        g_rand_int_range (rand, 1000, STEP));
    }
  kvs_synth_save_perf (scene.synth, argv[1], NULL);
  return 0;
}
