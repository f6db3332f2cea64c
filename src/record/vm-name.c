#include "record/vm-name.h"

#include <string.h>

/* QEMU's, kvmtool's and crosvm's, and Firecracker's. */
static const char *const name_options[] = { "-name", "--name", "--id" };

/* Takes one item off a QEMU option list, in which a doubled comma is a comma. */
static char *
take_item (const char **list)
{
  GString *item = g_string_new (NULL);
  const char *at = *list;

  for (; *at && (at[0] != ',' || at[1] == ','); at += *at == ',' ? 2 : 1)
    g_string_append_c (item, *at);
  *list = *at ? at + 1 : at;
  return g_string_free (item, FALSE);
}

/* "demo", "demo,debug-threads=on" or "debug-threads=on,guest=demo". */
static char *
parse_name (const char *list)
{
  for (gboolean first = TRUE; *list; first = FALSE)
    {
      g_autofree char *item = take_item (&list);

      if (g_str_has_prefix (item, "guest="))
        return g_strdup (item + strlen ("guest="));
      if (first && !strchr (item, '='))
        return g_steal_pointer (&item);
    }
  return NULL;
}

char *
kvs_vm_name_from_cmdline (const char *cmdline, gsize length)
{
  const char *end = cmdline + length;
  char *name = NULL;

  /* The last one counts, as it does for QEMU. */
  for (const char *argument = cmdline; argument < end; argument += strlen (argument) + 1)
    for (gsize i = 0; i < G_N_ELEMENTS (name_options); i++)
      {
        const char *rest;
        g_autofree char *found = NULL;

        if (!g_str_has_prefix (argument, name_options[i]))
          continue;
        rest = argument + strlen (name_options[i]);
        if ((*rest == '=' || *rest == '\0') && rest + 1 < end)
          found = parse_name (rest + 1);
        if (found && *found)
          {
            g_free (name);
            name = g_steal_pointer (&found);
          }
      }
  return name;
}
