#include "ui/events/hit-finder.h"

#include "ui/state/worker.h"
#include "ui/widgets/style.h"

#define ROWS_PER_PAGE 65536
/* With more hits than this, those that are close together share a mark, to bound the memory. */
#define MAX_EXACT_HITS (1 << 20)

struct _KvsHitFinder
{
  GtkWidget *tab;
  KvsViewState *state;
  KvsWorker *worker;
};

typedef struct
{
  KvsEventList *list;
  char *phrase;
} Request;

static void
request_free (gpointer data)
{
  Request *request = data;

  kvs_event_list_unref (request->list);
  g_free (request->phrase);
  g_free (request);
}

/* A guest's event happened on the thread of its vCPU. */
static gint32
get_host_thread (const KvsWorkspace *workspace, const KvsRecord *record)
{
  guint vcpu;

  if (record->source == 0)
    return record->tid;
  vcpu = kvs_guest_cpu_get_owner (kvs_workspace_get_guest (workspace, record->source)->owners,
                                  record->cpu);
  return vcpu == KVS_NO_OWNER
             ? KVS_UNKNOWN
             : kvs_trace_get_owner (kvs_workspace_get_trace (workspace, 0), vcpu)->tid;
}

static gpointer
find_hits (gpointer input, KvsJob *job, GError **error)
{
  const Request *request = input;
  const guint64 n_rows = kvs_event_list_get_n_rows (request->list);
  const KvsWorkspace *workspace = kvs_event_list_get_workspace (request->list);
  const KvsRange whole = kvs_trace_get_range (kvs_workspace_get_trace (workspace, 0));
  g_autoptr (KvsHits) hits = kvs_hits_new (
      request->phrase, n_rows > MAX_EXACT_HITS ? (whole.to - whole.from) / MAX_EXACT_HITS + 1 : 1);

  for (guint64 row = 0; row < n_rows; row += ROWS_PER_PAGE)
    {
      g_autoptr (KvsEventPage) page =
          kvs_event_list_read (request->list, row, ROWS_PER_PAGE, job, error);

      if (!page)
        return NULL;
      for (guint i = 0; i < page->n_records; i++)
        kvs_hits_add (hits, page->records[i].time, get_host_thread (workspace, &page->records[i]));
    }
  return g_steal_pointer (&hits);
}

static void
show_hits (gpointer owner, gpointer request, gpointer hits, const GError *error)
{
  const KvsHitFinder *finder = owner;

  if (error)
    kvs_show_toast (finder->tab, error->message);
  kvs_view_state_set_hits (finder->state, hits);
}

KvsHitFinder *
kvs_hit_finder_new (GtkWidget *tab, KvsViewState *state)
{
  KvsHitFinder *finder = g_new (KvsHitFinder, 1);

  *finder = (KvsHitFinder){ .tab = tab, .state = state, .worker = kvs_worker_new (finder) };
  return finder;
}

void
kvs_hit_finder_free (KvsHitFinder *finder)
{
  kvs_worker_free (finder->worker);
  g_free (finder);
}

void
kvs_hit_finder_show (KvsHitFinder *finder, KvsEventList *list, const char *phrase)
{
  static const KvsWork work = { .run = find_hits,
                                .done = show_hits,
                                .free_input = request_free,
                                .free_result = (GDestroyNotify) kvs_hits_unref };
  Request *request;

  kvs_worker_cancel (finder->worker);
  kvs_view_state_set_hits (finder->state, NULL);
  if (!phrase)
    return;
  request = g_new (Request, 1);
  *request = (Request){ .list = kvs_event_list_ref (list), .phrase = g_strdup (phrase) };
  kvs_worker_start (finder->worker, &work, request);
}
