/* write-seeds FOLDER: starts a corpus for each target, in FOLDER/TARGET. */

#include "fuzz/targets.h"

static gboolean
write_corpus (const KvsFuzzTarget *target, const char *parent, GError **error)
{
  g_autoptr (GPtrArray) seeds = kvs_fuzz_get_seeds (target);
  g_autofree char *folder = g_build_filename (parent, target->name, NULL);

  g_mkdir_with_parents (folder, 0777);
  for (guint i = 0; i < seeds->len; i++)
    {
      g_autofree char *path = g_strdup_printf ("%s/seed-%u", folder, i);

      if (!g_file_set_contents (path, g_bytes_get_data (seeds->pdata[i], NULL),
                                (gssize) g_bytes_get_size (seeds->pdata[i]), error))
        return FALSE;
    }
  return TRUE;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  if (argc != 2)
    {
      g_printerr ("Usage: write-seeds FOLDER\n");
      return 2;
    }
  for (const KvsFuzzTarget *target = kvs_fuzz_targets; target->name; target++)
    if (!write_corpus (target, argv[1], &error))
      {
        g_printerr ("%s\n", error->message);
        return 1;
      }
  return 0;
}
