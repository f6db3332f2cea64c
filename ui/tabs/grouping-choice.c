#include "ui/tabs/grouping-choice.h"

#include <glib/gi18n.h>

#define BY_KEY "grouping"

static gboolean
is_useful (const KvsTrace *trace, guint report, KvsBy by)
{
  const KvsTraceInfo *info = kvs_trace_get_info (trace);
  const KvsKindFlags flags = kvs_trace_get_kind (trace, report)->flags;
  const gboolean lies_in_exits = !(flags & (KVS_KIND_HAS_SENDERS | KVS_KIND_NEEDS_GUEST));

  switch (by)
    {
    case KVS_BY_REASON:
    case KVS_BY_PC:
    case KVS_BY_FUNCTION:
    case KVS_BY_MODE:
      return lies_in_exits;
    case KVS_BY_LEVEL:
      return lies_in_exits && info->has_nested_exits;
    case KVS_BY_ENDING:
      return lies_in_exits && info->has_endings;
    case KVS_BY_HANDLER:
      return report == KVS_KIND_HANDLERS || report == KVS_KIND_GUEST_HANDLERS;
    case KVS_BY_GUEST_TASK:
      return info->has_guests;
    case KVS_BY_SENDER:
      return (flags & KVS_KIND_HAS_SENDERS) != 0;
    default:
      return TRUE;
    }
}

static const char *
get_title (guint report, KvsBy by)
{
  static const char *const titles[KVS_N_BY] = {
    [KVS_BY_REASON] = N_ ("Reason"),     [KVS_BY_DETAIL] = N_ ("Detail"),
    [KVS_BY_DEVICE] = N_ ("Device"),     [KVS_BY_PC] = N_ ("Guest Address"),
    [KVS_BY_VCPU] = N_ ("vCPU"),         [KVS_BY_VM] = N_ ("VM"),
    [KVS_BY_CPU] = N_ ("Host CPU"),      [KVS_BY_LEVEL] = N_ ("Level"),
    [KVS_BY_ENDING] = N_ ("Ending"),     [KVS_BY_HANDLER] = N_ ("Handler"),
    [KVS_BY_SENDER] = N_ ("Sender"),     [KVS_BY_GUEST_TASK] = N_ ("Guest Task"),
    [KVS_BY_FUNCTION] = N_ ("Function"), [KVS_BY_MODE] = N_ ("Guest Mode"),
  };

  return report == KVS_KIND_INTERRUPTS && by == KVS_BY_DETAIL ? _ ("Interrupt") : _ (titles[by]);
}

GtkDropDown *
kvs_grouping_choice_new (void)
{
  return GTK_DROP_DOWN (gtk_drop_down_new (NULL, NULL));
}

void
kvs_grouping_choice_offer (GtkDropDown *choice, const KvsTrace *trace, guint report)
{
  g_autoptr (GListStore) items = g_list_store_new (GTK_TYPE_STRING_OBJECT);
  const KvsBy chosen = kvs_grouping_choice_get (choice);

  for (KvsBy by = 0; by < KVS_N_BY; by++)
    if (is_useful (trace, report, by))
      {
        g_autoptr (GtkStringObject) item = gtk_string_object_new (get_title (report, by));

        g_object_set_data (G_OBJECT (item), BY_KEY, GUINT_TO_POINTER (by));
        g_list_store_append (items, item);
      }
  gtk_drop_down_set_model (choice, G_LIST_MODEL (items));
  if (!kvs_grouping_choice_set (choice, chosen))
    kvs_grouping_choice_set (choice, kvs_trace_get_kind (trace, report)->usual_grouping);
}

KvsBy
kvs_grouping_choice_get (GtkDropDown *choice)
{
  GObject *item = gtk_drop_down_get_selected_item (choice);

  return item ? GPOINTER_TO_UINT (g_object_get_data (item, BY_KEY)) : KVS_BY_REASON;
}

gboolean
kvs_grouping_choice_set (GtkDropDown *choice, KvsBy by)
{
  GListModel *items = gtk_drop_down_get_model (choice);

  for (guint i = 0; i < g_list_model_get_n_items (items); i++)
    {
      g_autoptr (GObject) item = g_list_model_get_item (items, i);

      if (GPOINTER_TO_UINT (g_object_get_data (item, BY_KEY)) == by)
        {
          gtk_drop_down_set_selected (choice, i);
          return TRUE;
        }
    }
  return FALSE;
}
