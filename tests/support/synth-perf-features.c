/* perf.data's attributes and feature sections. */
#include "synth-perf.h"

enum
{
  FEATURE_HOSTNAME = 3,
  FEATURE_OSRELEASE = 4,
  FEATURE_ARCH = 6,
  FEATURE_NRCPUS = 7,
  FEATURE_CPUID = 9,
  FEATURE_EVENT_DESC = 12,
  FEATURE_NUMA_TOPOLOGY = 14,
  FEATURE_DIR_FORMAT = 24,
  FEATURE_COMPRESSED = 27,
  FEATURE_CLN_SIZE = 34,
};

#define FREQ_BIT 10
#define SAMPLE_ID_ALL_BIT 18
#define MISC_BUILD_ID_SIZE (1 << 15)
#define NAME_ALIGNMENT 64

void
kvs_synth_put_attr (const KvsSynthSession *session, KvsBlob *out, const KvsSynthAttr *attr)
{
  gsize start = out->size;
  guint size = session->settings.attr_size;
  /* A big-endian compiler fills bit fields from the top. */
  guint id_all_bit = out->big_endian ? 63 - SAMPLE_ID_ALL_BIT : SAMPLE_ID_ALL_BIT;
  guint freq_bit = out->big_endian ? 63 - FREQ_BIT : FREQ_BIT;
  kvs_blob_u32 (out, attr->type);
  kvs_blob_u32 (out, size);
  kvs_blob_u64 (out, attr->config);
  kvs_blob_u64 (out, session->settings.period ?: 1);
  kvs_blob_u64 (out, attr->sample_type);
  kvs_blob_u64 (out, session->settings.read_format);
  kvs_blob_u64 (out, (guint64) !session->settings.no_sample_id_all << id_all_bit |
                         (guint64) session->settings.is_frequency << freq_bit);
  kvs_blob_extend (out, MAX (size, sizeof (struct perf_event_attr)));
  if (attr->sample_type & PERF_SAMPLE_REGS_USER)
    kvs_blob_set (out, start + offsetof (struct perf_event_attr, sample_regs_user), 8,
                  KVS_REGISTER_MASK);
  if (attr->sample_type & PERF_SAMPLE_REGS_INTR)
    kvs_blob_set (out, start + offsetof (struct perf_event_attr, sample_regs_intr), 8,
                  KVS_REGISTER_MASK);
  out->size = start + size;
}

void
kvs_synth_put_ids (const KvsSynthSession *session, KvsBlob *out, const KvsSynthAttr *attr)
{
  for (guint cpu = 0; cpu < session->s->machine.n_cpus; cpu++)
    kvs_blob_u64 (out, attr->first_id + cpu);
}

static void
put_string (KvsBlob *out, const char *text)
{
  g_auto (KvsBlob) padded = { 0 };
  kvs_blob_string (&padded, text);
  kvs_blob_align (&padded, NAME_ALIGNMENT);
  kvs_blob_counted (out, 4, padded.data, padded.size);
}

static void
put_tracing_data (const KvsSynth *s, KvsBlob *out)
{
  if (s->formats->len == 0)
    return;
  kvs_synth_put_magic (s, out, "0.6");
  for (KvsSynthPart part = 0; part < KVS_PART_COMMS; part++)
    kvs_synth_put_part (s, out, part, 0);
  kvs_blob_u64 (out, 0); /* names come from COMM records */
}

static void
put_build_ids (const KvsSynthBuildId *ids, KvsBlob *out)
{
  for (; ids && ids->path; ids++)
    {
      guint16 mode = ids->path[0] == '[' ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
      gsize start = kvs_synth_begin_record (out, 0, mode | MISC_BUILD_ID_SIZE);
      kvs_blob_u32 (out, -1); /* the host's */
      kvs_blob_hex (out, ids->build_id, 20);
      kvs_blob_extend (out, 4)[0] = strlen (ids->build_id) / 2;
      kvs_blob_string (out, ids->path);
      kvs_blob_extend (out, -(strlen (ids->path) + 1) % NAME_ALIGNMENT);
      kvs_synth_end_record (out, start);
    }
}

static void
put_event_descriptions (const KvsSynthSession *session, KvsBlob *out)
{
  kvs_blob_u32 (out, session->n_attrs);
  kvs_blob_u32 (out, session->settings.attr_size);
  for (guint i = 0; i < session->n_attrs; i++)
    {
      kvs_synth_put_attr (session, out, &session->attrs[i]);
      kvs_blob_u32 (out, session->s->machine.n_cpus);
      put_string (out, session->attrs[i].name);
      kvs_synth_put_ids (session, out, &session->attrs[i]);
    }
}

static void
put_numa_topology (const KvsSynthSession *session, KvsBlob *out)
{
  g_autofree char *all_cpus = g_strdup_printf ("0-%u", session->s->machine.n_cpus - 1);
  const char *const one_node[] = { all_cpus, NULL };
  const char *const *nodes = session->settings.numa_nodes ?: one_node;
  kvs_blob_u32 (out, g_strv_length ((GStrv) nodes));
  for (guint i = 0; nodes[i]; i++)
    {
      kvs_blob_u32 (out, i);
      kvs_blob_u64 (out, 1 << 24); /* total and free KiB */
      kvs_blob_u64 (out, 1 << 23);
      put_string (out, nodes[i]);
    }
}

static void
put_compression (KvsBlob *out)
{
  /* The version, zstd, its level, the ratio, and the size of perf's buffers. */
  static const guint32 values[] = { 0, 1, 1, 4, 528384 };
  for (gsize i = 0; i < G_N_ELEMENTS (values); i++)
    kvs_blob_u32 (out, values[i]);
}

void
kvs_synth_put_feature (const KvsSynthSession *session, KvsBlob *out, guint feature)
{
  const KvsSynthMachine *machine = &session->s->machine;
  const KvsSynthPerf *settings = &session->settings;
  switch (feature)
    {
    case KVS_FEATURE_TRACING_DATA:
      put_tracing_data (session->s, out);
      break;
    case KVS_FEATURE_BUILD_ID:
      put_build_ids (settings->build_ids, out);
      break;
    case FEATURE_HOSTNAME:
      put_string (out, "host");
      break;
    case FEATURE_OSRELEASE:
      put_string (out, "6.1.0");
      break;
    case FEATURE_ARCH:
      put_string (out, machine->arch);
      break;
    case FEATURE_NRCPUS:
      kvs_blob_u32 (out, machine->n_cpus);
      kvs_blob_u32 (out, machine->n_cpus);
      break;
    case FEATURE_CPUID:
      if (g_str_has_suffix (machine->arch, "86") || g_str_equal (machine->arch, "x86_64"))
        put_string (out, machine->svm ? "AuthenticAMD,25,1,1" : "GenuineIntel,6,85,4");
      break;
    case FEATURE_EVENT_DESC:
      put_event_descriptions (session, out);
      break;
    case FEATURE_NUMA_TOPOLOGY:
      put_numa_topology (session, out);
      break;
    case FEATURE_DIR_FORMAT:
      if (settings->n_thread_files)
        kvs_blob_u64 (out, 1);
      break;
    case FEATURE_COMPRESSED:
      if (settings->compressed)
        put_compression (out);
      break;
    case FEATURE_CLN_SIZE:
      if (settings->cache_line_size)
        kvs_blob_u32 (out, settings->cache_line_size);
      break;
    default:
      break;
    }
}
