#include "fixtures.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

static char *scratch_folder;

static const char *
join (const char *folder, const char *relative)
{
  g_autofree char *path = g_build_filename (folder, relative, NULL);
  return g_intern_string (path);
}

const char *
kvs_test_source (const char *relative)
{
  const char *folder = g_getenv ("KVS_TEST_SOURCE_DIR");
  return join (folder ? folder : DEFAULT_SOURCE_DIR, relative);
}

const char *
kvs_test_built (const char *relative)
{
  const char *folder = g_getenv ("KVS_TEST_BUILD_DIR");
  return join (folder ? folder : DEFAULT_BUILD_DIR, relative);
}

const char *
kvs_test_data (const char *relative)
{
  return join (kvs_test_source ("tests/data"), relative);
}

void
kvs_test_remove_tree (const char *path)
{
  g_autoptr (GDir) dir =
      g_file_test (path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open (path, 0, NULL);
  for (const char *name; dir && (name = g_dir_read_name (dir));)
    {
      g_autofree char *child = g_build_filename (path, name, NULL);
      kvs_test_remove_tree (child);
    }
  g_remove (path);
}

static void
remove_scratch_folder (void)
{
  kvs_test_remove_tree (scratch_folder);
}

const char *
kvs_test_scratch (const char *name)
{
  if (!scratch_folder)
    {
      g_autoptr (GError) error = NULL;
      scratch_folder = g_dir_make_tmp ("kvs-test-XXXXXX", &error);
      g_assert_no_error (error);
      atexit (remove_scratch_folder);
    }
  return join (scratch_folder, name);
}

const char *
kvs_test_write (const char *name, const void *data, gssize size)
{
  g_autoptr (GError) error = NULL;
  const char *path = kvs_test_scratch (name);
  g_unlink (path); /* GLib 2.74 does not truncate */
  g_file_set_contents_full (path, data, size, G_FILE_SET_CONTENTS_NONE, 0644, &error);
  g_assert_no_error (error);
  return path;
}

GBytes *
kvs_test_read (const char *path)
{
  g_autoptr (GError) error = NULL;
  char *data = NULL;
  gsize size = 0;
  g_file_get_contents (path, &data, &size, &error);
  g_assert_no_error (error);
  return g_bytes_new_take (data, size);
}

void
kvs_test_check_contains (const char *where, const char *text, const char *part, gboolean expected)
{
  if ((strstr (text, part) != NULL) != expected)
    g_error ("%s: \"%s\" should %sbe in:\n%s", where, part, expected ? "" : "not ", text);
}
