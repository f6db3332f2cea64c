#pragma once

#include "model/trace.h"

#include <adwaita.h>

/* A grid of facts that grows by rows, for the details pane. All texts are plain. */
typedef struct
{
  GtkGrid *grid;
  int n_rows;
} KvsFacts;

/* Replaces the child of @place with an empty grid. */
KvsFacts kvs_facts_begin (AdwBin *place);

/* Adds a widget that is as wide as the grid. */
void kvs_facts_add_widget (KvsFacts *facts, GtkWidget *widget);
void kvs_facts_add_heading (KvsFacts *facts, const char *text);
void kvs_facts_add_paragraph (KvsFacts *facts, const char *text, const char *css_class);
/* Takes @value and makes it safe. NULL adds nothing. */
void kvs_facts_add (KvsFacts *facts, const char *title, char *value);
/* Adds @time, and its share of @whole, after the widget @name. */
void kvs_facts_add_time (KvsFacts *facts, GtkWidget *name, const KvsTrace *trace, guint64 time,
                         guint64 whole);

/* A @name for the above. It makes @text safe. */
GtkWidget *kvs_fact_name_new (const char *text);
