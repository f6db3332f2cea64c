/* One CPU's ring-buffer pages. Full chunks wait in a file that all CPUs share, because trace.dat
 * wants each CPU's data in one piece. */
#pragma once

#include "synth-private.h"

typedef struct
{
  const KvsSynthMachine *machine;
  const KvsSynthDat *settings;
  FILE *spill;

  KvsBlob chunk; /* whole pages, then the open one */
  gsize page_start;
  gboolean page_open, page_follows_loss, loss_pending;
  guint64 page_lost, pending_lost;
  guint64 time;

  GArray *extents; /* of the chunks in the spill file */
  guint64 size, n_events, n_lost;
} KvsSynthPages;

void kvs_synth_pages_init (KvsSynthPages *pages, const KvsSynthMachine *machine,
                           const KvsSynthDat *settings, FILE *spill);
void kvs_synth_pages_add (KvsSynthPages *pages, const KvsSynthItem *item);
void kvs_synth_pages_flush (KvsSynthPages *pages);
/* Copies the chunks out, and frees everything. */
void kvs_synth_pages_drain (KvsSynthPages *pages, FILE *out);

gboolean kvs_synth_dat_is_compressed (const KvsSynthDat *settings);
/* Appends the packed size, the plain size and the packed bytes. */
void kvs_synth_dat_compress (const KvsSynthDat *settings, KvsBlob *out, const KvsBlob *plain);
