#pragma once

#include "output/tables.h"
#include "query/statistics.h"
#include "ui/tabs/tab.h"
#include "ui/widgets/table-view.h"

/* All that a table depends on, for a worker. Exporting asks the same question again. */
typedef struct _KvsQuestion KvsQuestion;

struct _KvsQuestion
{
  KvsTable *(*ask) (const KvsQuestion *question, KvsJob *job, GError **error);
  /* Optional: a few words about the answer. What the query leaves out is said after them. */
  char *(*summarize) (const KvsQuestion *question, const KvsTable *table, KvsJob *job);
  /* Optional: a line of its own above the table, or NULL. */
  char *(*remark) (const KvsQuestion *question, KvsJob *job);
  KvsQuery *query;  /* owned, as is the next */
  KvsQuery *before; /* of a comparison */
  KvsGrouping grouping;
  guint count;
  KvsPercentiles percentiles; /* if pending, it is asked a second time */
};

/* A tab that shows the answer to one question as a table, below a toolbar. */
#define KVS_TYPE_QUERY_TAB (kvs_query_tab_get_type ())
G_DECLARE_DERIVABLE_TYPE (KvsQueryTab, kvs_query_tab, KVS, QUERY_TAB, KvsTab)

struct _KvsQueryTabClass
{
  KvsTabClass parent_class;

  KvsChange depends_on;
  gboolean highlights; /* choosing a row highlights its exits */
  /* Fills in a zeroed @question, or returns why there is none. */
  const char *(*make_question) (KvsQueryTab *self, KvsQuestion *question);
  /* Optional. An activated link goes to the row's longest exit without it. */
  void (*row_activated) (KvsQueryTab *self, const KvsLink *link);
};

KvsTableView *kvs_query_tab_get_view (gpointer self);
/* The link of the chosen row, or NULL. */
const KvsLink *kvs_query_tab_get_chosen (gpointer self);
/* These add @widget to the toolbar, or to the right of the table, and return it. */
gpointer kvs_query_tab_add_tool (gpointer self, gpointer widget);
gpointer kvs_query_tab_add_beside_table (gpointer self, gpointer widget);
/* Adds "Group by" with a choice of the groupings of @report. Changing it asks again. */
GtkDropDown *kvs_query_tab_add_grouping (gpointer self, guint report, KvsBy by);
/* Adds a choice of the state's report, for a tab that is about any of them. */
void kvs_query_tab_add_report_choice (gpointer self);
/* Showing the tab makes @report the state's. */
void kvs_query_tab_set_report (gpointer self, guint report);
/* Asks again, after a change of the tab's own. */
void kvs_query_tab_refresh (gpointer self);
