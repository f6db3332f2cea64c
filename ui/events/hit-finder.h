#pragma once

#include "analyses/events/list.h"
#include "ui/state/view-state.h"

#include <gtk/gtk.h>

/* Puts the times of a search's events on the timeline, from a worker. */
typedef struct _KvsHitFinder KvsHitFinder;

KvsHitFinder *kvs_hit_finder_new (GtkWidget *tab, KvsViewState *state);
void kvs_hit_finder_free (KvsHitFinder *finder);

/* @list has the events that match @phrase. A NULL @phrase takes the marks away. */
void kvs_hit_finder_show (KvsHitFinder *finder, KvsEventList *list, const char *phrase);
