#pragma once

#include <glib.h>

/* How much to record. Each preset includes those before it. */
typedef enum
{
  KVS_PRESET_LEAN, /* exits with their causes and endings, halts and scheduling */
  KVS_PRESET_FULL, /* also the host's interrupt handlers, and the delivery of guests' interrupts */
} KvsPreset;

typedef struct
{
  const char *name;   /* SYSTEM:EVENT */
  const char *filter; /* in the kernel's syntax; NULL for every occurrence */
  KvsPreset preset;   /* the first that has it */
  /* Other tasks log it about a vCPU, so a recording of chosen processes needs it from all. */
  gboolean is_host_wide;
} KvsPresetEvent;

/* The KvsPresetEvents of @preset that the kernel has, each once. Fails if it has no KVM. */
GArray *kvs_preset_list_events (KvsPreset preset, const char *tracefs, GError **error);
