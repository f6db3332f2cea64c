#include "scene.h"

Scene
scene_new (const char *arch)
{
  return (Scene){
    .synth = kvs_synth_new (
        &(KvsSynthMachine){ .arch = arch, .n_cpus = 10, .big_endian = !g_strcmp0 (arch, "s390x") }),
    .time = 1000000000,
    .ip = CODE,
    .weight = 100,
  };
}

void
scene_clear (Scene *scene)
{
  kvs_synth_free (scene->synth);
}

void
scene_add_process (Scene *scene, int pid, guint n_threads)
{
  for (guint i = 0; i < n_threads; i++)
    kvs_synth_thread (scene->synth, pid, pid + i, "worker");
  scene_map (scene, (KvsSynthMap){ .pid = pid,
                                   .start = CODE,
                                   .length = 0x10000,
                                   .path = "/absent/program",
                                   .major = 8,
                                   .inode = 1,
                                   .executable = TRUE });
  scene_map (scene,
             (KvsSynthMap){ .pid = pid, .start = HEAP, .length = HEAP_SIZE, .path = "//anon" });
}

void
scene_map (Scene *scene, KvsSynthMap map)
{
  map.time = ++scene->time;
  kvs_synth_map (scene->synth, &map);
}

void
scene_access (Scene *scene, guint count, int tid, guint64 address, guint64 source)
{
  for (guint i = 0; i < count; i++)
    kvs_synth_access (scene->synth, &(KvsSynthAccess){ .time = scene->time += 1000,
                                                       .cpu = tid % 10,
                                                       .tid = tid,
                                                       .ip = scene->ip,
                                                       .address = address,
                                                       .data_src = source,
                                                       .weight = scene->weight,
                                                       .kernel = scene->kernel });
}

const char *
scene_save (Scene *scene, const KvsSynthPerf *settings)
{
  static guint n_saved;
  g_autofree char *name = g_strdup_printf ("scene-%u.data", n_saved++);

  return kvs_synth_save_perf (scene->synth, name, settings);
}

const char *
workers_path (void)
{
  return kvs_test_built ("tests/c2c/workers");
}

static guint64
take_number (char **text)
{
  guint64 number = g_ascii_strtoull (*text, text, 16);

  *text += **text != '\0';
  return number;
}

Workers
scene_map_workers (Scene *scene, int pid, const char *path, const char *build_id)
{
  g_autoptr (KvsRun) run = kvs_run (workers_path ());
  g_auto (GStrv) lines = g_strsplit (run->out, "\n", -1);
  guint64 addresses[6];
  char *at = lines[0];

  kvs_assert_status (run, 0);
  for (guint i = 0; i < G_N_ELEMENTS (addresses); i++)
    addresses[i] = take_number (&at);
  for (guint i = 1; lines[i] && *lines[i]; i++)
    {
      gboolean is_program = g_str_has_suffix (lines[i], "/workers");
      KvsSynthMap map = { .pid = pid, .path = is_program ? path : "//anon" };

      at = lines[i];
      map.start = take_number (&at);
      map.length = take_number (&at) - map.start;
      map.executable = at[2] == 'x';
      at += strlen ("r-xp ");
      if (is_program)
        {
          map.offset = take_number (&at);
          map.build_id = build_id;
          map.inode = 7;
        }
      if (is_program || !strchr (at, '/'))
        scene_map (scene, map);
    }
  return (Workers){ addresses[0], addresses[1], addresses[2],
                    addresses[3], addresses[4], addresses[5] };
}

const char *
hex (guint64 number)
{
  char text[32];

  g_snprintf (text, sizeof text, "0x%" G_GINT64_MODIFIER "x", number);
  return g_intern_string (text);
}
