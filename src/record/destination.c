#include "record/destination.h"

#include "base/error.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <unistd.h>

KvsDestination *
kvs_destination_new (const char *output, GError **error)
{
  g_autofree char *target = realpath (output, NULL);
  g_autofree char *parent = g_path_get_dirname (target ? target : output);
  g_autofree char *folder = g_build_filename (parent, "kvmscope-recording-XXXXXX", NULL);
  gboolean is_special =
      g_file_test (output, G_FILE_TEST_EXISTS) && !g_file_test (output, G_FILE_TEST_IS_REGULAR);
  KvsDestination *destination;

  if (is_special || !*output || g_str_equal (output, "-"))
    {
      kvs_set_error (error, KVS_ERROR_USAGE, _ ("Cannot record to “%s”: it is not a regular file"),
                     output);
      return NULL;
    }
  if (!g_mkdtemp (folder))
    {
      kvs_set_error (error, KVS_ERROR_FAILED, _ ("Cannot write %s: %s"), output,
                     g_strerror (errno));
      return NULL;
    }
  destination = g_new0 (KvsDestination, 1);
  destination->output = g_strdup (target ? target : output);
  destination->draft = g_build_filename (folder, "recording.dat", NULL);
  destination->folder = g_steal_pointer (&folder);
  return destination;
}

void
kvs_destination_free (KvsDestination *destination)
{
  g_autoptr (GDir) folder = g_dir_open (destination->folder, 0, NULL);
  const char *name;

  while (folder && !destination->keeps_draft && (name = g_dir_read_name (folder)))
    {
      g_autofree char *path = g_build_filename (destination->folder, name, NULL);

      g_unlink (path);
    }
  g_rmdir (destination->folder);
  g_free (destination->output);
  g_free (destination->folder);
  g_free (destination->draft);
  g_free (destination);
}

/* perf's file is for its owner's eyes only, and nobody should run the window as root. */
static void
give_to_sudo_user (const char *path)
{
  const char *user = g_getenv ("SUDO_UID"), *group = g_getenv ("SUDO_GID");

  if (user && group && geteuid () == 0 &&
      lchown (path, strtoul (user, NULL, 10), strtoul (group, NULL, 10)) != 0)
    g_debug ("%s stays root's", path);
}

gboolean
kvs_destination_commit_file (KvsDestination *destination, const char *draft, const char *output,
                             GError **error)
{
  g_autofree char *old = g_strconcat (output, ".old", NULL);
  const char *obstacle = NULL;

  give_to_sudo_user (draft);
  if (g_rename (output, old) != 0 && errno != ENOENT)
    obstacle = old;
  else if (g_rename (draft, output) != 0)
    obstacle = output;
  if (!obstacle)
    return TRUE;
  destination->keeps_draft = TRUE;
  return kvs_fail (error, KVS_ERROR_FAILED, _ ("Cannot write %s: %s. The recording is in %s."),
                   obstacle, g_strerror (errno), draft);
}

gboolean
kvs_destination_commit (KvsDestination *destination, GError **error)
{
  return kvs_destination_commit_file (destination, destination->draft, destination->output, error);
}

char *
kvs_name_sibling (const char *path, const char *word)
{
  const char *slash = strrchr (path, '/'), *name = slash ? slash + 1 : path;
  const char *dot = strrchr (name, '.');
  g_autofree char *flat = g_strdelimit (g_strdup (word), "/", '_');

  if (!dot || dot == name)
    dot = name + strlen (name);
  return g_strdup_printf ("%.*s-%s%s", (int) (dot - path), path, flat, dot);
}
