#include "config.h"

#include "base/paths.h"

#include <libintl.h>
#include <locale.h>

/* A program may lie up to this many folders below the build folder or the prefix. */
#define MAX_DEPTH 4

static char *
find_upwards (const char *build_path, const char *installed_path)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *folder = g_path_get_dirname (program ? program : ".");

  for (guint depth = 0; depth < MAX_DEPTH; depth++)
    {
      g_autofree char *marker = g_build_filename (folder, "build.ninja", NULL);
      gboolean is_build_folder = g_file_test (marker, G_FILE_TEST_EXISTS);
      g_autofree char *built = g_canonicalize_filename (build_path, folder);
      g_autofree char *installed = g_canonicalize_filename (installed_path, folder);
      char *parent;

      if ((is_build_folder || depth == 0) && g_file_test (built, G_FILE_TEST_EXISTS))
        return g_steal_pointer (&built);
      if (g_file_test (installed, G_FILE_TEST_EXISTS))
        return g_steal_pointer (&installed);
      parent = g_path_get_dirname (folder);
      g_free (folder);
      folder = parent;
    }
  return NULL;
}

char *
kvs_find_program_file (const char *build_path)
{
  g_autofree char *name = g_path_get_basename (build_path);
  g_autofree char *installed = g_build_filename (KVS_PKGLIBEXECDIR, name, NULL);

  return find_upwards (build_path, installed);
}

char *
kvs_find_data_file (const char *name)
{
  g_autofree char *built = g_build_filename ("data", name, NULL);
  g_autofree char *installed = g_build_filename (KVS_PKGDATADIR, name, NULL);

  return find_upwards (built, installed);
}

void
kvs_init_locale (void)
{
  g_autofree char *translations = find_upwards ("po", KVS_LOCALEDIR);

  setlocale (LC_ALL, "");
  if (translations)
    bindtextdomain (GETTEXT_PACKAGE, translations);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
}
