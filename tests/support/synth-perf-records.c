/* The records that the kernel writes for perf. */
#include "synth-perf.h"

#include <string.h>
#include <sys/mman.h>

#define KERNEL_IP G_GUINT64_CONSTANT (0xffffffffc0a01234)
#define BUILD_ID_SIZE 20

gsize
kvs_synth_begin_record (KvsBlob *out, guint32 type, guint16 misc)
{
  kvs_blob_u32 (out, type);
  kvs_blob_u16 (out, misc);
  kvs_blob_u16 (out, 0);
  return out->size - 8;
}

void
kvs_synth_end_record (KvsBlob *out, gsize start)
{
  g_assert (out->size - start <= G_MAXUINT16);
  kvs_blob_set (out, start + 6, 2, out->size - start);
}

static void
put_if (KvsBlob *out, guint64 condition, guint64 value)
{
  if (condition)
    kvs_blob_u64 (out, value);
}

static void
put_pair_if (KvsBlob *out, guint64 condition, guint32 first, guint32 second)
{
  if (!condition)
    return;
  kvs_blob_u32 (out, first);
  kvs_blob_u32 (out, second);
}

static void
put_counter_values (KvsBlob *out, guint64 format, guint64 id, guint64 value)
{
  put_if (out, format & PERF_FORMAT_GROUP, 1);
  put_if (out, !(format & PERF_FORMAT_GROUP), value);
  put_if (out, format & PERF_FORMAT_TOTAL_TIME_ENABLED, 1000);
  put_if (out, format & PERF_FORMAT_TOTAL_TIME_RUNNING, 1000);
  put_if (out, format & PERF_FORMAT_GROUP, value);
  put_if (out, format & PERF_FORMAT_ID, id);
  put_if (out, format & PERF_FORMAT_LOST, 0);
}

static void
put_list_if (KvsBlob *out, guint64 condition, guint64 head, guint n_words)
{
  put_if (out, condition, head);
  for (guint i = 0; i < n_words; i++)
    put_if (out, condition, KERNEL_IP + i);
}

/* Rewrites COUNT task ids at OFFSET as the PID namespace has them. */
static void
localize_ids (const KvsSynthSession *session, KvsBlob *out, gsize offset, guint count, guint64 time)
{
  for (gsize at = offset; session->settings.to_namespace && at < offset + count * sizeof (gint32);
       at += sizeof (gint32))
    {
      gint32 id;
      memcpy (&id, out->data + at, sizeof id);
      id = out->big_endian ? GINT32_FROM_BE (id) : GINT32_FROM_LE (id);
      kvs_blob_set (out, at, sizeof id, id > 0 ? session->settings.to_namespace (id, time) : id);
    }
}

static void
put_task_if (const KvsSynthSession *session, KvsBlob *out, guint64 condition,
             const KvsSynthItem *item)
{
  gsize start = out->size;
  put_pair_if (out, condition, item->pid, item->tid);
  localize_ids (session, out, start, condition ? 2 : 0, item->time);
}

static void
put_sample (const KvsSynthSession *session, KvsBlob *out, const KvsSynthItem *item, guint attr,
            const KvsSynthAccess *access)
{
  guint64 type = session->attrs[attr].sample_type;
  guint64 id = session->attrs[attr].first_id + item->cpu;
  gsize start = kvs_synth_begin_record (
      out, PERF_RECORD_SAMPLE, access->kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER);
  put_if (out, type & PERF_SAMPLE_IDENTIFIER, id);
  put_if (out, type & PERF_SAMPLE_IP, access->ip);
  put_task_if (session, out, type & PERF_SAMPLE_TID, item);
  put_if (out, type & PERF_SAMPLE_TIME, item->time);
  put_if (out, type & PERF_SAMPLE_ADDR, access->address);
  put_if (out, type & PERF_SAMPLE_ID, id);
  put_if (out, type & PERF_SAMPLE_STREAM_ID, id);
  put_pair_if (out, type & PERF_SAMPLE_CPU, item->cpu, 0);
  put_if (out, type & PERF_SAMPLE_PERIOD, session->settings.sample_period ?: 1);
  if (type & PERF_SAMPLE_READ)
    put_counter_values (out, session->settings.read_format, id, item->time);
  put_list_if (out, type & PERF_SAMPLE_CALLCHAIN, item->time % 4, item->time % 4);
  if (type & PERF_SAMPLE_RAW)
    {
      gsize padding = (item->size + 4) % 8;
      kvs_blob_u32 (out, item->size + padding);
      kvs_blob_bytes (out, item->data, item->size);
      kvs_blob_extend (out, padding);
    }
  put_list_if (out, type & PERF_SAMPLE_BRANCH_STACK, 2, 2 * 3);
  put_list_if (out, type & PERF_SAMPLE_REGS_USER, PERF_SAMPLE_REGS_ABI_64,
               __builtin_popcount (KVS_REGISTER_MASK));
  put_list_if (out, type & PERF_SAMPLE_STACK_USER, 16, 2);
  put_if (out, type & PERF_SAMPLE_STACK_USER, 16);
  put_if (out, type & PERF_SAMPLE_WEIGHT_TYPE, access->weight);
  put_if (out, type & PERF_SAMPLE_DATA_SRC, access->data_src);
  put_if (out, type & PERF_SAMPLE_TRANSACTION, 0);
  put_list_if (out, type & PERF_SAMPLE_REGS_INTR, PERF_SAMPLE_REGS_ABI_64,
               __builtin_popcount (KVS_REGISTER_MASK));
  put_if (out, type & PERF_SAMPLE_PHYS_ADDR, access->physical_address);
  put_if (out, type & PERF_SAMPLE_CGROUP, 1);
  put_if (out, type & PERF_SAMPLE_DATA_PAGE_SIZE, 4096);
  put_if (out, type & PERF_SAMPLE_CODE_PAGE_SIZE, 4096);
  kvs_synth_end_record (out, start);
}

static void
put_side_record (const KvsSynthSession *session, KvsBlob *out, const KvsSynthItem *item)
{
  guint64 type = session->settings.no_sample_id_all ? 0 : session->attrs[0].sample_type;
  guint64 id = session->attrs[0].first_id + item->cpu;
  gboolean loss = item->kind == KVS_ITEM_LOSS;
  gsize start =
      kvs_synth_begin_record (out, loss ? PERF_RECORD_LOST : item->perf_type, item->perf_misc);
  put_if (out, loss, id);
  put_if (out, loss, item->count);
  kvs_blob_bytes (out, item->data, item->size);
  if (!loss)
    localize_ids (session, out, out->size - item->size,
                  item->perf_type == PERF_RECORD_FORK || item->perf_type == PERF_RECORD_EXIT ? 4
                                                                                             : 2,
                  item->time);
  put_task_if (session, out, type & PERF_SAMPLE_TID, item);
  put_if (out, type & PERF_SAMPLE_TIME, item->time);
  put_if (out, type & PERF_SAMPLE_ID, id);
  put_if (out, type & PERF_SAMPLE_STREAM_ID, id);
  put_pair_if (out, type & PERF_SAMPLE_CPU, item->cpu, 0);
  put_if (out, type & PERF_SAMPLE_IDENTIFIER, id);
  kvs_synth_end_record (out, start);
}

void
kvs_synth_put_record (const KvsSynthSession *session, KvsBlob *out, const KvsSynthItem *item)
{
  static const KvsSynthAccess in_kernel = { .ip = KERNEL_IP, .kernel = TRUE };
  const KvsSynthAccess *access = item->data;
  switch (item->kind)
    {
    case KVS_ITEM_EVENT:
      put_sample (session, out, item, item->format->index, &in_kernel);
      break;
    case KVS_ITEM_CYCLES:
      g_assert (session->cycles_attr < session->n_attrs);
      put_sample (session, out, item, session->cycles_attr, &in_kernel);
      break;
    case KVS_ITEM_ACCESS:
      g_assert (session->loads_attr < session->n_attrs);
      put_sample (session, out, item,
                  access->data_src & PERF_MEM_OP_STORE ? session->stores_attr : session->loads_attr,
                  access);
      break;
    case KVS_ITEM_LOSS:
    case KVS_ITEM_PERF_RECORD:
      put_side_record (session, out, item);
      break;
    case KVS_ITEM_SKIP:
      break;
    }
}

void
kvs_synth_access (KvsSynth *s, const KvsSynthAccess *access)
{
  s->has_accesses = TRUE;
  kvs_synth_add (s, &(KvsSynthItem){ .kind = KVS_ITEM_ACCESS,
                                     .time = access->time,
                                     .cpu = access->cpu,
                                     .tid = access->tid,
                                     .data = access,
                                     .size = sizeof *access });
}

void
kvs_synth_cycles (KvsSynth *s, guint64 time, guint cpu, int tid)
{
  s->has_cycles = TRUE;
  kvs_synth_add (s,
                 &(KvsSynthItem){ .kind = KVS_ITEM_CYCLES, .time = time, .cpu = cpu, .tid = tid });
}

static void
add_side_record (KvsSynth *s, guint64 time, int tid, guint32 type, guint16 misc, KvsBlob *body)
{
  kvs_blob_align (body, 8);
  kvs_synth_add (s, &(KvsSynthItem){ .kind = KVS_ITEM_PERF_RECORD,
                                     .time = time,
                                     .tid = tid,
                                     .perf_type = type,
                                     .perf_misc = misc,
                                     .data = body->data,
                                     .size = body->size });
}

void
kvs_synth_map (KvsSynth *s, const KvsSynthMap *map)
{
  g_auto (KvsBlob) body = KVS_BLOB_FOR (s);
  guint16 misc = (map->pid == -1 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER) |
                 (map->executable ? 0 : PERF_RECORD_MISC_MMAP_DATA);
  put_pair_if (&body, TRUE, map->pid, MAX (map->pid, 0));
  kvs_blob_u64 (&body, map->start);
  kvs_blob_u64 (&body, map->length);
  kvs_blob_u64 (&body, map->offset);
  if (!map->old_record && map->build_id)
    {
      misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
      kvs_blob_extend (&body, 4)[0] = strlen (map->build_id) / 2;
      kvs_blob_hex (&body, map->build_id, BUILD_ID_SIZE);
    }
  else if (!map->old_record)
    {
      put_pair_if (&body, TRUE, map->major, map->minor);
      kvs_blob_u64 (&body, map->inode);
      kvs_blob_u64 (&body, 0);
    }
  put_pair_if (&body, !map->old_record, PROT_READ | (map->executable ? PROT_EXEC : PROT_WRITE),
               map->shared ? MAP_SHARED : MAP_PRIVATE);
  kvs_blob_string (&body, map->path ?: "//anon");
  add_side_record (s, map->time, map->pid, map->old_record ? PERF_RECORD_MMAP : PERF_RECORD_MMAP2,
                   misc, &body);
}

static KvsSynthThread *
ensure_thread (KvsSynth *s, int tid)
{
  return kvs_synth_lookup_thread (s, tid) ?: kvs_synth_set_thread (s, tid, tid, "task");
}

static void
add_task_record (KvsSynth *s, guint64 time, guint32 type, const KvsSynthThread *thread,
                 const KvsSynthThread *parent)
{
  g_auto (KvsBlob) body = KVS_BLOB_FOR (s);
  put_pair_if (&body, TRUE, thread->pid, parent->pid);
  put_pair_if (&body, TRUE, thread->tid, parent->tid);
  kvs_blob_u64 (&body, time);
  add_side_record (s, time, parent->tid, type, 0, &body);
}

void
kvs_synth_fork (KvsSynth *s, guint64 time, int parent_tid, int pid, int tid)
{
  const KvsSynthThread *parent = ensure_thread (s, parent_tid);
  add_task_record (s, time, PERF_RECORD_FORK, kvs_synth_set_thread (s, pid, tid, parent->comm),
                   parent);
}

void
kvs_synth_end_thread (KvsSynth *s, guint64 time, int tid)
{
  const KvsSynthThread *thread = ensure_thread (s, tid);
  add_task_record (s, time, PERF_RECORD_EXIT, thread, thread);
}

void
kvs_synth_rename (KvsSynth *s, guint64 time, int tid, const char *comm, gboolean exec)
{
  g_auto (KvsBlob) body = KVS_BLOB_FOR (s);
  KvsSynthThread *thread = ensure_thread (s, tid);
  g_free (thread->comm);
  thread->comm = g_strdup (comm);
  put_pair_if (&body, TRUE, thread->pid, tid);
  kvs_blob_string (&body, comm);
  add_side_record (s, time, tid, PERF_RECORD_COMM, exec ? PERF_RECORD_MISC_COMM_EXEC : 0, &body);
}
