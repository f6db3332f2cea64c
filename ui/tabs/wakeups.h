#pragma once

#include "ui/tabs/query-tab.h"

/* What the Wake-ups tab has besides the table of any report. */

/* Buttons that lead to the latest wake-ups, and to the tasks that delayed them. */
void kvs_add_wakeup_tools (KvsQueryTab *tab);
/* How often halt polling succeeded, and what it cost the host. */
char *kvs_remark_on_polling (const KvsQuestion *question, KvsJob *job);
