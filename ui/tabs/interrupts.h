#pragma once

#include "ui/tabs/query-tab.h"

/* What the Interrupts tab has besides the statistics of any report. */

/* Adds a choice between the latencies, the matrix of IPIs and the timers. */
GtkDropDown *kvs_add_interrupt_views (KvsQueryTab *tab);
gboolean kvs_interrupt_view_is_report (GtkDropDown *views);
/* Turns the report's @question into that of the chosen view. */
void kvs_interrupt_view_ask (GtkDropDown *views, KvsQuestion *question);
