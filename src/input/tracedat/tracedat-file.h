#pragma once

#include "input/reader-private.h"
#include "input/tracedat/tracedat-clock.h"
#include "input/tracedat/tracedat-codec.h"
#include "input/tracing-data.h"

/* The layout is that of trace-cmd.dat.v6(5) and trace-cmd.dat.v7(5). Sections share their ids with
 * the options that point at them. */
typedef enum
{
  KVS_OPTION_DONE = 0,
  KVS_OPTION_DATE = 1,
  KVS_OPTION_CPUSTAT = 2,
  KVS_OPTION_BUFFER = 3,
  KVS_OPTION_TRACECLOCK = 4,
  KVS_OPTION_UNAME = 5,
  KVS_OPTION_OFFSET = 7,
  KVS_OPTION_CPUCOUNT = 8,
  KVS_OPTION_TRACEID = 11,
  KVS_OPTION_TIME_SHIFT = 12,
  KVS_OPTION_GUEST = 13,
  KVS_OPTION_TSC2NSEC = 14,
  KVS_OPTION_HEADER_INFO = 16,
  KVS_OPTION_FTRACE_EVENTS = 17,
  KVS_OPTION_EVENT_FORMATS = 18,
  KVS_OPTION_KALLSYMS = 19,
  KVS_OPTION_PRINTK = 20,
  KVS_OPTION_CMDLINES = 21,
  KVS_OPTION_BUFFER_TEXT = 22,
  KVS_N_OPTIONS,
} KvsOption;

/* The pages of one CPU in one buffer. */
typedef struct
{
  KvsExtent extent;
  gint32 cpu;
  guint buffer;
  guint page_size;
  gboolean is_compressed;
  gboolean is_cut; /* the file ends before they do */
} KvsCpuData;

typedef struct
{
  guint16 id;
  gboolean is_compressed;
  KvsExtent content;
} KvsSectionHeader;

/* An open trace.dat: what its header says, and where its parts lie. */
typedef struct
{
  KvsReader base;
  KvsTracingData tracing;
  gboolean is_v7;
  KvsCodec codec;
  KvsClock clock;
  guint64 sections[KVS_N_OPTIONS]; /* v7: where each begins, or 0 */
  GArray *v6_buffers;              /* guint64: where each instance's CPU table is */
  gboolean has_clock_option;
  guint64 n_overrun;
  GArray *cpus; /* KvsCpuData */

  /* Where the scan stands. */
  guint next_cpu;
  guint64 next_offset; /* 0 at the start of a CPU */
} KvsTracedat;

/* Says that the header is damaged, and returns FALSE. */
gboolean kvs_tracedat_fail_header (GError **error);

KvsFileCursor kvs_tracedat_cursor_at (const KvsTracedat *self, guint64 offset);
gboolean kvs_tracedat_read_section_header (const KvsTracedat *self, guint64 offset,
                                           KvsSectionHeader *header);
/* The decompressed content. NULL if it is damaged or not the section @id. */
GBytes *kvs_tracedat_load_section (const KvsTracedat *self, guint64 offset, KvsOption id);

gboolean kvs_tracedat_add_buffer (KvsTracedat *self, const char *name, GError **error);
gboolean kvs_tracedat_add_cpu (KvsTracedat *self, KvsCpuData cpu, GError **error);
