#include "config.h"

#include "ui/window/settings.h"

#include "base/paths.h"

static GSettingsSchema *
find_schema (void)
{
  /* In a build folder, or in our own prefix, which the desktop need not know about. */
  g_autofree char *built = kvs_find_program_file ("ui/gschemas.compiled");
  g_autofree char *compiled =
      built ? g_strdup (built) : kvs_find_data_file ("../glib-2.0/schemas/gschemas.compiled");
  g_autofree char *folder = compiled ? g_path_get_dirname (compiled) : NULL;
  GSettingsSchemaSource *usual = g_settings_schema_source_get_default ();
  g_autoptr (GSettingsSchemaSource) own =
      folder ? g_settings_schema_source_new_from_directory (folder, usual, FALSE, NULL) : NULL;

  return own || usual ? g_settings_schema_source_lookup (own ? own : usual, KVS_APP_ID, TRUE)
                      : NULL;
}

static GSettings *
get_settings (void)
{
  static GSettings *settings;
  g_autoptr (GSettingsSchema) schema = settings ? NULL : find_schema ();

  if (schema)
    {
      settings = g_settings_new_full (schema, NULL, NULL);
      g_settings_delay (settings);
    }
  return settings;
}

void
kvs_remember (gpointer object, const char *property, const char *key)
{
  /* One window does not follow another's changes. */
  if (get_settings ())
    g_settings_bind (get_settings (), key, object, property,
                     G_SETTINGS_BIND_GET | G_SETTINGS_BIND_SET | G_SETTINGS_BIND_GET_NO_CHANGES |
                         G_SETTINGS_BIND_NO_SENSITIVITY);
}

void
kvs_save_settings (void)
{
  if (get_settings ())
    g_settings_apply (get_settings ());
}
