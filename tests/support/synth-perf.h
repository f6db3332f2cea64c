#pragma once

#include "synth-private.h"

#include <linux/perf_event.h>

typedef struct
{
  char *name;
  guint32 type;
  guint64 config, sample_type;
  guint64 first_id; /* each CPU has its own */
} KvsSynthAttr;

/* What a perf.data says about itself. The tracepoints come first, in the order of the formats. */
typedef struct
{
  const KvsSynth *s;
  KvsSynthPerf settings;
  KvsSynthAttr *attrs;
  guint n_attrs, loads_attr, stores_attr, cycles_attr;
} KvsSynthSession;

#define KVS_FEATURE_TRACING_DATA 1
#define KVS_FEATURE_BUILD_ID 2
#define KVS_N_FEATURES 64
#define KVS_REGISTER_MASK 0x7

/* A record is begun at the end of OUT, which must be a multiple of 8 bytes long. */
gsize kvs_synth_begin_record (KvsBlob *out, guint32 type, guint16 misc);
void kvs_synth_end_record (KvsBlob *out, gsize start);
void kvs_synth_put_record (const KvsSynthSession *session, KvsBlob *out, const KvsSynthItem *item);

void kvs_synth_put_attr (const KvsSynthSession *session, KvsBlob *out, const KvsSynthAttr *attr);
void kvs_synth_put_ids (const KvsSynthSession *session, KvsBlob *out, const KvsSynthAttr *attr);
/* Appends nothing for a feature that the file lacks. */
void kvs_synth_put_feature (const KvsSynthSession *session, KvsBlob *out, guint feature);
