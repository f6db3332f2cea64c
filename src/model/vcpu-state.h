#pragma once

#include <glib.h>

/* What a vCPU is doing at the end of a snapshot. No span shows it yet, since it has not ended. */
typedef struct
{
  guint owner;
  gint64 since;
  gboolean is_in_exit; /* Otherwise the guest runs. */
  guint32 class_id;    /* That of the exit, as far as it is known. */
} KvsVcpuState;
