#include "helper/plugins.h"

#include "base/paths.h"
#include "helper/parent.h"
#include "helper/python/module.h"

#include <dlfcn.h>

static GSList *unloaders;
static const KvsPythonModule *python;

static gboolean
refuse (KvsPluginError refusal, const char *reason)
{
  kvs_parent_send (KVS_PRINT_REFUSED, refusal, reason, strlen (reason));
  return FALSE;
}

static void
report_handler (guint type, const char *reason)
{
  kvs_parent_send (KVS_PRINT_HANDLER_FAILED, type, reason, strlen (reason));
}

static gboolean
load_library (struct tep_handle *tep, const char *path)
{
  /* Global, as libtraceevent does it: a plugin may supply functions for another. */
  void *library = dlopen (path, RTLD_NOW | RTLD_GLOBAL);
  tep_plugin_load_func load;
  void *unload;

  if (!library)
    return refuse (KVS_PLUGIN_ERROR_FAILED, dlerror ());
  load = (tep_plugin_load_func) dlsym (library, TEP_PLUGIN_LOADER_NAME);
  unload = dlsym (library, TEP_PLUGIN_UNLOADER_NAME);
  if (!load)
    return refuse (KVS_PLUGIN_ERROR_NO_LOADER, TEP_PLUGIN_LOADER_NAME);
  /* libtraceevent ignores the result, so plugins return anything. */
  load (tep);
  if (unload)
    unloaders = g_slist_prepend (unloaders, unload);
  return TRUE;
}

static gboolean
start_python (struct tep_handle *tep)
{
  g_autofree char *path = kvs_find_program_file ("src/helper/python/kvmscope-python.so");
  g_autofree char *interface = kvs_find_program_file ("src/helper/python/tracecmd.py");
  g_autofree char *reason = NULL;
  void *library;

  if (!path || !interface)
    return refuse (KVS_PLUGIN_ERROR_NO_PYTHON, "");
  /* Global, because Python's own extension modules expect its symbols in the process. */
  library = dlopen (path, RTLD_NOW | RTLD_GLOBAL);
  python = library ? dlsym (library, "kvs_python_module") : NULL;
  if (!python)
    return refuse (KVS_PLUGIN_ERROR_FAILED, dlerror ());
  reason = python->start (tep, interface, report_handler);
  return !reason || refuse (KVS_PLUGIN_ERROR_FAILED, reason);
}

static gboolean
load_script (struct tep_handle *tep, const char *path)
{
  g_autofree char *reason = NULL;

  if (!python && !start_python (tep))
    return FALSE;
  reason = python->load (path);
  if (reason && !*reason)
    return refuse (KVS_PLUGIN_ERROR_NO_LOADER, "register");
  return !reason || refuse (KVS_PLUGIN_ERROR_FAILED, reason);
}

gboolean
kvs_plugins_load (struct tep_handle *tep, const char *const *paths)
{
  for (guint32 i = 0; paths[i]; i++)
    {
      kvs_parent_set_position (i);
      if (!(g_str_has_suffix (paths[i], ".py") ? load_script : load_library) (tep, paths[i]))
        return FALSE;
    }
  return TRUE;
}

void
kvs_plugins_unload (struct tep_handle *tep)
{
  for (const GSList *link = unloaders; link; link = link->next)
    ((tep_plugin_unload_func) link->data) (tep);
  g_clear_slist (&unloaders, NULL);
  if (python)
    python->stop ();
}
