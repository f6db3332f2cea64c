#pragma once

#include "model/trace.h"

#include <gtk/gtk.h>

/* A GtkDropDown of the groupings that tell the spans of a report apart. */

GtkDropDown *kvs_grouping_choice_new (void);
/* Offers the groupings of @report. It keeps the chosen one if the report has it too. */
void kvs_grouping_choice_offer (GtkDropDown *choice, const KvsTrace *trace, guint report);
KvsBy kvs_grouping_choice_get (GtkDropDown *choice);
/* FALSE if @by is not on offer. */
gboolean kvs_grouping_choice_set (GtkDropDown *choice, KvsBy by);
