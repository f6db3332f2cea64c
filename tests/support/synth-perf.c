/* perf.data's containers: a file, a pipe's stream, and the folder of perf record --threads. */
#include "synth-perf.h"
#include "fixtures.h"

#include <zstd.h>

enum
{
  RECORD_HEADER_ATTR = 64,
  RECORD_HEADER_TRACING_DATA = 66,
  RECORD_FINISHED_ROUND = 68,
  RECORD_HEADER_FEATURE = 80,
  RECORD_COMPRESSED = 81,
  RECORD_COMPRESSED2 = 83,
};

#define MAGIC G_GUINT64_CONSTANT (0x32454c4946524550)
#define FILE_HEADER_SIZE 104
#define DEFAULT_SAMPLE_TYPE                                                                        \
  (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |                  \
   PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)
/* Fits a record when packed, and is odd so that records straddle two pieces. */
#define COMPRESSED_PIECE_SIZE 60001

typedef struct
{
  FILE *file;
  ZSTD_CCtx *packer;
} Output;

typedef struct
{
  KvsSynthSink sink;
  KvsSynthSession session;
  Output *outputs; /* the file with the header, then those of the threads */
  KvsBlob *queues; /* this round's records, by CPU */
  guint n_queued;
  guint64 attrs_offset, data_offset;
} PerfSink;

static guint
add_attr (KvsSynthSession *session, char *name, guint32 type, guint64 config, guint64 more_fields)
{
  session->attrs[session->n_attrs] = (KvsSynthAttr){
    .name = name,
    .type = type,
    .config = config,
    .sample_type = (session->settings.sample_type ?: DEFAULT_SAMPLE_TYPE) | more_fields,
    .first_id = 100 + session->n_attrs * session->s->machine.n_cpus,
  };
  return session->n_attrs++;
}

static void
add_attrs (KvsSynthSession *session)
{
  const KvsSynth *s = session->s;
  session->attrs = g_new (KvsSynthAttr, s->formats->len + 3);
  session->loads_attr = session->stores_attr = session->cycles_attr = G_MAXUINT;
  for (guint i = 0; i < s->formats->len; i++)
    {
      const KvsSynthFormat *format = s->formats->pdata[i];
      add_attr (session, g_strconcat (format->system, ":", format->name, NULL),
                PERF_TYPE_TRACEPOINT, format->id, PERF_SAMPLE_RAW);
    }
  if (s->has_accesses || session->settings.memory_events)
    {
      guint64 fields = PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC;
      if (!(session->settings.sample_type & PERF_SAMPLE_WEIGHT_STRUCT))
        fields |= PERF_SAMPLE_WEIGHT;
      session->loads_attr =
          add_attr (session, g_strdup ("cpu/mem-loads,ldlat=30/P"), PERF_TYPE_RAW, 0x1cd, fields);
      session->stores_attr =
          add_attr (session, g_strdup ("cpu/mem-stores/P"), PERF_TYPE_RAW, 0x82d0, fields);
    }
  if (s->has_cycles || session->n_attrs == 0)
    session->cycles_attr =
        add_attr (session, g_strdup ("cycles"), PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, 0);
}

static void
write_pipe_header (const PerfSink *perf)
{
  const KvsSynthSession *session = &perf->session;
  g_auto (KvsBlob) out = KVS_BLOB_FOR (session->s);
  g_auto (KvsBlob) body = KVS_BLOB_FOR (session->s);
  kvs_blob_u64 (&out, MAGIC);
  kvs_blob_u64 (&out, 16);
  for (guint i = 0; i < session->n_attrs; i++)
    {
      gsize start = kvs_synth_begin_record (&out, RECORD_HEADER_ATTR, 0);
      kvs_synth_put_attr (session, &out, &session->attrs[i]);
      kvs_synth_put_ids (session, &out, &session->attrs[i]);
      kvs_synth_end_record (&out, start);
    }
  for (guint feature = KVS_FEATURE_BUILD_ID + 1; feature < KVS_N_FEATURES; feature++)
    {
      kvs_synth_put_feature (session, &body, feature);
      if (body.size > 0 && body.size < G_MAXUINT16 - 16)
        {
          gsize start = kvs_synth_begin_record (&out, RECORD_HEADER_FEATURE, 0);
          kvs_blob_u64 (&out, feature);
          kvs_blob_bytes (&out, body.data, body.size);
          kvs_synth_end_record (&out, start);
        }
      body.size = 0;
    }
  kvs_synth_put_feature (session, &body, KVS_FEATURE_TRACING_DATA);
  kvs_blob_align (&body, 8);
  if (body.size > 0)
    {
      gsize start = kvs_synth_begin_record (&out, RECORD_HEADER_TRACING_DATA, 0);
      kvs_blob_u32 (&out, body.size);
      kvs_synth_end_record (&out, start);
      kvs_blob_bytes (&out, body.data, body.size);
    }
  kvs_file_drain (perf->outputs[0].file, &out);
}

/* Leaves room for the header, which is written last. */
static void
write_attrs (PerfSink *perf)
{
  const KvsSynthSession *session = &perf->session;
  g_auto (KvsBlob) out = KVS_BLOB_FOR (session->s);
  guint64 ids_size = sizeof (guint64) * session->s->machine.n_cpus;
  kvs_blob_extend (&out, FILE_HEADER_SIZE);
  for (guint i = 0; i < session->n_attrs; i++)
    kvs_synth_put_ids (session, &out, &session->attrs[i]);
  perf->attrs_offset = out.size;
  for (guint i = 0; i < session->n_attrs; i++)
    {
      kvs_synth_put_attr (session, &out, &session->attrs[i]);
      kvs_blob_u64 (&out, FILE_HEADER_SIZE + i * ids_size);
      kvs_blob_u64 (&out, ids_size);
    }
  perf->data_offset = out.size;
  kvs_file_drain (perf->outputs[0].file, &out);
}

/* Returns the set of features written. */
static guint64
write_features (const PerfSink *perf)
{
  FILE *file = perf->outputs[0].file;
  g_auto (KvsBlob) table = KVS_BLOB_FOR (perf->session.s);
  g_auto (KvsBlob) bodies = KVS_BLOB_FOR (perf->session.s);
  gsize starts[KVS_N_FEATURES + 1] = { 0 };
  guint64 features = 0;
  for (guint i = 0; i < KVS_N_FEATURES; i++)
    {
      kvs_synth_put_feature (&perf->session, &bodies, i);
      starts[i + 1] = bodies.size;
      features |= (guint64) (starts[i + 1] > starts[i]) << i;
    }
  if (perf->session.settings.killed)
    return features;
  guint64 bodies_offset = ftello (file) + 16 * __builtin_popcountll (features);
  for (guint i = 0; i < KVS_N_FEATURES; i++)
    if (features >> i & 1)
      {
        kvs_blob_u64 (&table, bodies_offset + starts[i]);
        kvs_blob_u64 (&table, starts[i + 1] - starts[i]);
      }
  kvs_file_drain (file, &table);
  kvs_file_drain (file, &bodies);
  return features;
}

static void
write_file_header (const PerfSink *perf)
{
  const KvsSynthSession *session = &perf->session;
  g_auto (KvsBlob) out = KVS_BLOB_FOR (session->s);
  guint64 data_size = ftello (perf->outputs[0].file) - perf->data_offset;
  guint64 features = write_features (perf);
  kvs_blob_u64 (&out, MAGIC);
  kvs_blob_u64 (&out, FILE_HEADER_SIZE);
  kvs_blob_u64 (&out, session->settings.attr_size + 16);
  kvs_blob_u64 (&out, perf->attrs_offset);
  kvs_blob_u64 (&out, perf->data_offset - perf->attrs_offset);
  kvs_blob_u64 (&out, perf->data_offset);
  kvs_blob_u64 (&out, session->settings.killed ? 0 : data_size);
  kvs_blob_extend (&out, 16);
  /* The set is an array of the machine's longs. */
  if (session->s->machine.long_size == 4)
    {
      kvs_blob_u32 (&out, features);
      kvs_blob_u32 (&out, features >> 32);
    }
  else
    kvs_blob_u64 (&out, features);
  kvs_file_patch (perf->outputs[0].file, 0, &out);
}

static void
write_compressed (const PerfSink *perf, const Output *output, const guint8 *data, gsize size)
{
  g_auto (KvsBlob) out = KVS_BLOB_FOR (perf->session.s);
  gboolean second_form = perf->session.settings.compressed == 2;
  kvs_synth_begin_record (&out, second_form ? RECORD_COMPRESSED2 : RECORD_COMPRESSED, 0);
  kvs_blob_extend (&out, second_form ? 8 : 0);
  ZSTD_inBuffer from = { data, size, 0 };
  ZSTD_outBuffer to = { kvs_blob_extend (&out, G_MAXUINT16), G_MAXUINT16, 0 };
  g_assert_cmpuint (ZSTD_compressStream2 (output->packer, &to, &from, ZSTD_e_flush), ==, 0);
  out.size -= to.size - to.pos;
  if (second_form)
    {
      kvs_blob_set (&out, 8, 8, to.pos);
      kvs_blob_align (&out, 8);
    }
  kvs_synth_end_record (&out, 0);
  kvs_file_drain (output->file, &out);
}

static void
write_round (PerfSink *perf)
{
  const KvsSynthPerf *settings = &perf->session.settings;
  for (guint cpu = 0; cpu < perf->session.s->machine.n_cpus; cpu++)
    {
      KvsBlob *queue = &perf->queues[cpu];
      const Output *output =
          &perf->outputs[settings->n_thread_files ? 1 + cpu % settings->n_thread_files : 0];
      if (!settings->compressed)
        kvs_file_drain (output->file, queue);
      for (gsize done = 0; done < queue->size; done += COMPRESSED_PIECE_SIZE)
        write_compressed (perf, output, queue->data + done,
                          MIN (queue->size - done, COMPRESSED_PIECE_SIZE));
      queue->size = 0;
    }
  if (settings->round_length && !settings->n_thread_files)
    {
      KvsBlob *out = &perf->queues[0];
      kvs_synth_end_record (out, kvs_synth_begin_record (out, RECORD_FINISHED_ROUND, 0));
      kvs_file_drain (perf->outputs[0].file, out);
    }
  perf->n_queued = 0;
}

static void
add (KvsSynthSink *sink, const KvsSynthItem *item)
{
  PerfSink *perf = (PerfSink *) sink;
  const KvsSynthPerf *settings = &perf->session.settings;
  gboolean by_cpu = settings->round_length || settings->n_thread_files;
  kvs_synth_put_record (&perf->session, &perf->queues[by_cpu ? item->cpu : 0], item);
  if (++perf->n_queued >= (settings->round_length ?: 4096))
    write_round (perf);
}

static void
finish (KvsSynthSink *sink)
{
  PerfSink *perf = (PerfSink *) sink;
  if (perf->n_queued > 0)
    write_round (perf);
  if (!perf->session.settings.pipe)
    write_file_header (perf);
  for (guint i = 0; i <= perf->session.settings.n_thread_files; i++)
    {
      kvs_file_close (perf->outputs[i].file);
      ZSTD_freeCCtx (perf->outputs[i].packer);
    }
  for (guint cpu = 0; cpu < perf->session.s->machine.n_cpus; cpu++)
    kvs_blob_clear (&perf->queues[cpu]);
  for (guint i = 0; i < perf->session.n_attrs; i++)
    g_free (perf->session.attrs[i].name);
  g_free (perf->session.attrs);
  g_free (perf->queues);
  g_free (perf->outputs);
  g_free (perf);
}

static Output *
open_outputs (const char *path, const KvsSynthPerf *settings)
{
  Output *outputs = g_new0 (Output, settings->n_thread_files + 1);
  kvs_test_remove_tree (path);
  if (settings->n_thread_files)
    g_assert_no_errno (g_mkdir_with_parents (path, 0755));
  for (guint i = 0; i <= settings->n_thread_files; i++)
    {
      g_autofree char *name =
          i > 0 ? g_strdup_printf ("%s/data.%u", path, i - 1)
                : g_strconcat (path, settings->n_thread_files ? "/data" : "", NULL);
      outputs[i].file = kvs_file_create (name);
      outputs[i].packer = settings->compressed ? ZSTD_createCCtx () : NULL;
    }
  return outputs;
}

KvsSynthSink *
kvs_synth_perf_sink (const KvsSynth *s, const char *path, const KvsSynthPerf *settings)
{
  PerfSink *perf = g_new (PerfSink, 1);
  *perf = (PerfSink){
    .sink = { add, finish },
    .session = { .s = s, .settings = *settings },
    .outputs = open_outputs (path, settings),
    .queues = g_new0 (KvsBlob, s->machine.n_cpus),
  };
  perf->session.settings.attr_size = settings->attr_size ?: 128;
  for (guint cpu = 0; cpu < s->machine.n_cpus; cpu++)
    perf->queues[cpu].big_endian = s->machine.big_endian;
  add_attrs (&perf->session);
  if (settings->pipe)
    write_pipe_header (perf);
  else
    write_attrs (perf);
  return &perf->sink;
}
