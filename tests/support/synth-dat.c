/* The containers of trace-cmd.dat.v6(5) and trace-cmd.dat.v7(5). */
#include "synth-pages.h"

#include <inttypes.h>
#include <unistd.h>

enum
{
  OPTION_DONE = 0,
  OPTION_DATE = 1,
  OPTION_CPUSTAT = 2,
  OPTION_BUFFER = 3,
  OPTION_TRACECLOCK = 4,
  OPTION_UNAME = 5,
  OPTION_OFFSET = 7,
  OPTION_CPUCOUNT = 8,
  OPTION_TIME_SHIFT = 12,
  OPTION_TSC2NSEC = 14,
  OPTION_STRINGS = 15,
  OPTION_FIRST_PART = 16,
};

#define SECTION_HEADER_SIZE 16

typedef struct
{
  KvsSynthSink sink;
  const KvsSynth *s;
  KvsSynthDat settings;
  FILE *file, *spill;
  guint n_cpus, n_instances;
  KvsSynthPages *pages; /* by instance, then CPU */
} DatSink;

static KvsSynthPages *
pages_of (const DatSink *dat, guint instance, guint cpu)
{
  return &dat->pages[instance * dat->n_cpus + cpu];
}

static void
put_option (KvsBlob *out, guint16 id, const void *data, gsize size)
{
  kvs_blob_u16 (out, id);
  kvs_blob_counted (out, 4, data, size);
}

static void
put_offset_option (KvsBlob *out, guint16 id, guint64 offset)
{
  kvs_blob_u16 (out, id);
  kvs_blob_u32 (out, 8);
  kvs_blob_u64 (out, offset);
}

G_GNUC_PRINTF (3, 4)
static void
put_text_option (KvsBlob *out, guint16 id, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  put_option (out, id, text, strlen (text) + 1);
}

static void
put_time_shift (const DatSink *dat, KvsBlob *out)
{
  const KvsSynthDat *settings = &dat->settings;
  g_auto (KvsBlob) body = KVS_BLOB_FOR (dat->s);
  kvs_blob_u64 (&body, 0x1234); /* the host's trace id */
  kvs_blob_u32 (&body, settings->interpolate_time_shifts);
  kvs_blob_u32 (&body, dat->n_cpus);
  for (guint cpu = 0; cpu < dat->n_cpus; cpu++)
    {
      kvs_blob_u32 (&body, settings->n_time_shifts);
      for (guint i = 0; i < settings->n_time_shifts; i++)
        kvs_blob_u64 (&body, settings->time_shifts[i].time);
      for (guint i = 0; i < settings->n_time_shifts; i++)
        kvs_blob_u64 (&body, settings->time_shifts[i].offset);
      for (guint i = 0; i < settings->n_time_shifts; i++)
        kvs_blob_u64 (&body, settings->time_shifts[i].scaling ?: 1);
    }
  for (guint cpu = 0; cpu < dat->n_cpus; cpu++)
    for (guint i = 0; i < settings->n_time_shifts; i++)
      kvs_blob_u64 (&body, settings->time_shifts[i].fraction_bits);
  put_option (out, OPTION_TIME_SHIFT, body.data, body.size);
}

static void
put_cpustats (const DatSink *dat, KvsBlob *out)
{
  for (guint instance = 0; instance < dat->n_instances; instance++)
    {
      if (instance > 0)
        put_text_option (out, OPTION_CPUSTAT, "\nBuffer: %s\n\n",
                         (const char *) dat->s->instances->pdata[instance]);
      for (guint cpu = 0; cpu < dat->n_cpus; cpu++)
        put_text_option (
            out, OPTION_CPUSTAT,
            "CPU: %u\nentries: 0\noverrun: %" PRIu64 "\ncommit overrun: 0\nbytes: 0\n"
            "oldest event ts: 0.000000\nnow ts: 0.000000\ndropped events: 0\nread events: %" PRIu64
            "\n",
            cpu, pages_of (dat, instance, cpu)->n_lost, pages_of (dat, instance, cpu)->n_events);
    }
}

static void
put_common_options (const DatSink *dat, KvsBlob *out)
{
  const KvsSynthDat *settings = &dat->settings;
  put_text_option (out, OPTION_TRACECLOCK, "[%s]\n", settings->clock);
  put_text_option (out, OPTION_UNAME, "Linux host 6.1.0 %s", dat->s->machine.arch);
  for (guint i = 0; i < settings->n_options; i++)
    put_option (out, settings->options[i].id, settings->options[i].data, settings->options[i].size);
  if (settings->date_us)
    put_text_option (out, OPTION_DATE, "0x%" PRIx64, settings->date_us);
  if (settings->offset)
    put_text_option (out, OPTION_OFFSET, "%" PRId64, settings->offset);
  if (settings->tsc2nsec.multiplier)
    {
      kvs_blob_u16 (out, OPTION_TSC2NSEC);
      kvs_blob_u32 (out, 16);
      kvs_blob_u32 (out, settings->tsc2nsec.multiplier);
      kvs_blob_u32 (out, settings->tsc2nsec.shift);
      kvs_blob_u64 (out, settings->tsc2nsec.offset);
    }
  if (settings->n_time_shifts)
    put_time_shift (dat, out);
  if (settings->cpustat)
    put_cpustats (dat, out);
  kvs_blob_u16 (out, OPTION_CPUCOUNT);
  kvs_blob_u32 (out, 4);
  kvs_blob_u32 (out, dat->n_cpus);
}

static void
patch_offset (const DatSink *dat, guint64 position, guint64 value)
{
  g_auto (KvsBlob) blob = KVS_BLOB_FOR (dat->s);
  kvs_blob_u64 (&blob, value);
  kvs_file_patch (dat->file, position, &blob);
}

/* Appends the data's offset and size to TABLE. As in trace-cmd's files, the size leaves out the
 * count of chunks. */
static void
write_cpu_data (const DatSink *dat, KvsSynthPages *pages, KvsBlob *table)
{
  g_auto (KvsBlob) lead = KVS_BLOB_FOR (dat->s);
  kvs_blob_extend (&lead, -ftello (dat->file) & (dat->s->machine.page_size - 1));
  kvs_blob_u64 (table, ftello (dat->file) + lead.size);
  kvs_blob_u64 (table, pages->size);
  if (kvs_synth_dat_is_compressed (&dat->settings))
    kvs_blob_u32 (&lead, pages->extents->len);
  kvs_file_drain (dat->file, &lead);
  kvs_synth_pages_drain (pages, dat->file);
}

static void
write_v6_buffer (const DatSink *dat, guint instance)
{
  g_auto (KvsBlob) out = KVS_BLOB_FOR (dat->s);
  g_autofree char *clock = g_strdup_printf ("[%s]", dat->settings.clock);
  kvs_blob_string (&out, "flyrecord");
  guint64 table_position = ftello (dat->file) + out.size;
  kvs_blob_extend (&out, 2 * sizeof (guint64) * dat->n_cpus);
  kvs_blob_counted (&out, 8, clock, strlen (clock));
  kvs_file_drain (dat->file, &out);
  for (guint cpu = 0; cpu < dat->n_cpus; cpu++)
    write_cpu_data (dat, pages_of (dat, instance, cpu), &out);
  kvs_file_patch (dat->file, table_position, &out);
}

static void
write_v6 (const DatSink *dat)
{
  g_auto (KvsBlob) out = KVS_BLOB_FOR (dat->s);
  g_autofree guint64 *offset_positions = g_new0 (guint64, dat->n_instances);
  kvs_synth_put_magic (dat->s, &out, "6");
  for (KvsSynthPart part = 0; part < KVS_N_EXIT_PARTS; part++)
    kvs_synth_put_part (dat->s, &out, part, dat->settings.n_symbols);
  kvs_blob_u32 (&out, dat->n_cpus);
  kvs_blob_string (&out, "options  ");
  put_common_options (dat, &out);
  for (guint i = 1; i < dat->n_instances; i++)
    {
      const char *name = dat->s->instances->pdata[i];
      kvs_blob_u16 (&out, OPTION_BUFFER);
      kvs_blob_u32 (&out, 8 + strlen (name) + 1);
      offset_positions[i] = out.size;
      kvs_blob_u64 (&out, 0);
      kvs_blob_string (&out, name);
    }
  kvs_blob_u16 (&out, OPTION_DONE);
  kvs_file_drain (dat->file, &out);
  for (guint i = 0; i < dat->n_instances; i++)
    {
      if (i > 0)
        patch_offset (dat, offset_positions[i], ftello (dat->file));
      write_v6_buffer (dat, i);
    }
}

/* Empties BODY, and returns the section's offset. Every section has the same description. */
static guint64
write_section (const DatSink *dat, guint16 id, KvsBlob *body)
{
  g_auto (KvsBlob) out = KVS_BLOB_FOR (dat->s);
  gboolean compressed = id != OPTION_DONE && kvs_synth_dat_is_compressed (&dat->settings);
  guint64 offset = ftello (dat->file);
  kvs_blob_u16 (&out, id);
  kvs_blob_u16 (&out, compressed);
  kvs_blob_extend (&out, 12);
  if (compressed && body->size > 0)
    kvs_synth_dat_compress (&dat->settings, &out, body);
  else
    kvs_blob_bytes (&out, body->data, body->size);
  kvs_blob_set (&out, 8, 8, out.size - SECTION_HEADER_SIZE);
  kvs_file_drain (dat->file, &out);
  body->size = 0;
  return offset;
}

static void
write_v7_buffer (const DatSink *dat, guint instance, KvsBlob *options)
{
  g_auto (KvsBlob) option = KVS_BLOB_FOR (dat->s);
  guint64 section = write_section (dat, OPTION_BUFFER, &option);
  kvs_blob_u64 (&option, section);
  kvs_blob_string (&option, dat->s->instances->pdata[instance]);
  kvs_blob_string (&option, dat->settings.clock);
  kvs_blob_u32 (&option, dat->s->machine.page_size);
  gsize count_offset = option.size;
  kvs_blob_u32 (&option, 0);
  for (guint cpu = 0, count = 0; cpu < dat->n_cpus; cpu++)
    if (pages_of (dat, instance, cpu)->size > 0)
      {
        kvs_blob_set (&option, count_offset, 4, ++count);
        kvs_blob_u32 (&option, cpu);
        write_cpu_data (dat, pages_of (dat, instance, cpu), &option);
      }
  patch_offset (dat, section + 8, ftello (dat->file) - section - SECTION_HEADER_SIZE);
  put_option (options, OPTION_BUFFER, option.data, option.size);
}

/* Chains the section to the offset at *LINK, which then moves to this section's own. */
static void
write_options (const DatSink *dat, KvsBlob *options, guint64 *link)
{
  put_offset_option (options, OPTION_DONE, 0);
  patch_offset (dat, *link, write_section (dat, OPTION_DONE, options));
  *link = ftello (dat->file) - 8;
}

static void
write_v7 (const DatSink *dat)
{
  g_auto (KvsBlob) out = KVS_BLOB_FOR (dat->s);
  g_auto (KvsBlob) options = KVS_BLOB_FOR (dat->s);
  g_autofree char *version = g_strdup_printf ("%u", dat->settings.version);
  kvs_synth_put_magic (dat->s, &out, version);
  kvs_blob_string (&out, dat->settings.compression ?: "none");
  kvs_blob_string (&out, kvs_synth_dat_is_compressed (&dat->settings) ? "1" : "");
  guint64 link = out.size;
  kvs_blob_u64 (&out, 0);
  kvs_file_drain (dat->file, &out);

  put_common_options (dat, &options);
  for (KvsSynthPart part = 0; part < KVS_N_EXIT_PARTS; part++)
    {
      kvs_synth_put_part (dat->s, &out, part, dat->settings.n_symbols);
      put_offset_option (&options, OPTION_FIRST_PART + part,
                         write_section (dat, OPTION_FIRST_PART + part, &out));
    }
  write_options (dat, &options, &link);
  for (guint i = 0; i < dat->n_instances; i++)
    write_v7_buffer (dat, i, &options);
  write_options (dat, &options, &link);
  kvs_blob_string (&out, "section");
  write_section (dat, OPTION_STRINGS, &out);
}

static void
add (KvsSynthSink *sink, const KvsSynthItem *item)
{
  kvs_synth_pages_add (pages_of ((DatSink *) sink, item->instance, item->cpu), item);
}

static void
finish (KvsSynthSink *sink)
{
  DatSink *dat = (DatSink *) sink;
  for (guint i = 0; i < dat->n_instances * dat->n_cpus; i++)
    kvs_synth_pages_flush (&dat->pages[i]);
  if (dat->settings.version == 6)
    write_v6 (dat);
  else
    write_v7 (dat);
  for (guint i = 0; i < dat->n_instances * dat->n_cpus; i++)
    g_clear_pointer (&dat->pages[i].extents, g_array_unref);
  kvs_file_close (dat->file);
  kvs_file_close (dat->spill);
  g_free (dat->pages);
  g_free (dat);
}

KvsSynthSink *
kvs_synth_dat_sink (const KvsSynth *s, const char *path, const KvsSynthDat *settings)
{
  g_autofree char *spill_path = g_strconcat (path, ".pages", NULL);
  DatSink *dat = g_new (DatSink, 1);
  *dat = (DatSink){
    .sink = { add, finish },
    .s = s,
    .settings = *settings,
    .file = kvs_file_create (path),
    .spill = kvs_file_create (spill_path),
    .n_cpus = s->machine.n_cpus,
    .n_instances = s->instances->len,
  };
  unlink (spill_path);
  dat->settings.version = settings->version ?: 7;
  dat->settings.clock = settings->clock ?: "local";
  g_assert_false (dat->settings.version == 6 && kvs_synth_dat_is_compressed (settings));
  dat->pages = g_new (KvsSynthPages, dat->n_instances * dat->n_cpus);
  for (guint i = 0; i < dat->n_instances * dat->n_cpus; i++)
    kvs_synth_pages_init (&dat->pages[i], &s->machine, &dat->settings, dat->spill);
  return &dat->sink;
}
