/* Adds a guest's trace to the one that is open, and asks for what its file does not say. */

#include "base/error.h"
#include "query/ids.h"
#include "ui/widgets/files.h"
#include "ui/widgets/prompt.h"
#include "ui/window/window-private.h"

#include <glib/gi18n.h>

void
kvs_window_add_guests (KvsWindow *self, const char *const *paths)
{
  KvsRequest *request = kvs_window_renew_request (self);

  for (; *paths; paths++)
    kvs_request_add_guest (request, *paths);
  kvs_window_start_loading (self, request);
}

static void
on_guest_chosen (gpointer self, const char *path, gpointer data)
{
  kvs_window_add_guests (self, (const char *[]){ path, NULL });
}

void
kvs_window_choose_guest (KvsWindow *self)
{
  kvs_choose_file (
      self, &(KvsFileQuestion){ .title = _ ("Add a Guest’s Trace"), .chosen = on_guest_chosen });
}

void
kvs_window_offer_guests (KvsWindow *self, const KvsDocument *document)
{
  g_autoptr (GString) names = g_string_new (NULL);
  g_autofree char *text = NULL;
  guint count = 0;

  for (GStrv path = document->nearby_guests; path && *path; path++)
    {
      g_autofree char *name = g_filename_display_basename (*path);

      g_string_append_printf (names, "%s%s", count++ ? ", " : "", name);
    }
  g_strfreev (self->offered_guests);
  self->offered_guests = g_strdupv (document->nearby_guests);
  text =
      g_strdup_printf (ngettext ("A guest’s trace of the same run lies beside this one: %s",
                                 "Guests’ traces of the same run lie beside this one: %s", count),
                       names->str);
  gtk_label_set_text (self->guest_label, text);
  gtk_info_bar_set_revealed (self->guest_bar, count > 0);
}

static KvsGuestFile *
get_last_guest (const KvsRequest *request)
{
  return &g_array_index (request->guests, KvsGuestFile, request->guests->len - 1);
}

static gboolean
on_offset_given (gpointer owner, const char *text, GVariant *subject, GError **error)
{
  KvsWindow *self = owner;

  get_last_guest (self->unanswered)->offset = g_strdup (text);
  kvs_window_start_loading (self, g_steal_pointer (&self->unanswered));
  return TRUE;
}

static gboolean
on_threads_given (gpointer owner, const char *text, GVariant *subject, GError **error)
{
  KvsWindow *self = owner;
  g_auto (GStrv) items = g_strsplit (text, ",", 0);
  g_autoptr (GArray) tids = NULL;

  for (guint i = 0; i == 0 || items[i]; i++)
    if (!items[i] || !kvs_ids_add_range (&tids, g_strstrip (items[i])))
      return kvs_fail (error, KVS_ERROR_USAGE,
                       _ ("“%s” is no list of threads. Give numbers, such as 151,152."), text);
  get_last_guest (self->unanswered)->tids = g_steal_pointer (&tids);
  kvs_window_start_loading (self, g_steal_pointer (&self->unanswered));
  return TRUE;
}

gboolean
kvs_window_ask_about_guest (KvsWindow *self, const KvsRequest *request, const GError *error)
{
  KvsTextQuestion question = { .button = _ ("_Add") };

  if (g_error_matches (error, KVS_ERROR, KVS_ERROR_UNALIGNED) && !get_last_guest (request)->offset)
    {
      question.heading = _ ("Line Up the Clocks");
      question.body = _ ("The files do not say how the guest’s clock differs from the host’s. What "
                         "must be added to the guest’s times? Give seconds, or ticks where its "
                         "clock counts those.");
      question.label = _ ("Offset");
      question.example = "-12.5";
      question.answered = on_offset_given;
    }
  else if (g_error_matches (error, KVS_ERROR, KVS_ERROR_UNKNOWN_VCPUS) &&
           !get_last_guest (request)->tids)
    {
      question.heading = _ ("Name the Guest’s vCPUs");
      question.body = _ ("The files do not say which VM this guest is. Give the host’s thread for "
                         "each of its CPUs, in order. The vCPUs tab lists the threads.");
      question.label = _ ("Threads");
      question.example = "151,152";
      question.answered = on_threads_given;
    }
  else
    return FALSE;
  g_clear_pointer (&self->unanswered, kvs_request_free);
  self->unanswered = kvs_request_copy (request);
  kvs_ask_for_text (self, &question);
  return TRUE;
}
