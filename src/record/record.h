#pragma once

#include "base/job.h"
#include "record/host.h"
#include "record/preset.h"

typedef struct
{
  const char *output;
  const gint32 *pids; /* the processes to record; with none, all */
  guint n_pids;
  guint64 duration;           /* nanoseconds; 0 for no limit */
  const char *const *command; /* runs once the recording has begun, and ends it; may be NULL */
  guint buffer_kib;           /* per CPU; 0 to choose */
  KvsPreset preset;
  const char *const *extra_events; /* SYSTEM:EVENT; may be NULL */
  const char *const *guests;       /* NAME[:PORT] or CID[:PORT], to record too; may be NULL */
  guint64 slow_limit;              /* These two are for kvs_record_slow_exits (). */
  guint n_slow_exits;
  /* Receives translated messages about the progress. */
  void (*report_progress) (const char *message, gpointer user_data);
  gpointer user_data;
} KvsRecordOptions;

/* All run until the duration is over, the command or all the processes have ended, or SIGINT,
 * SIGTERM or SIGHUP arrives. A file at the output is renamed to *.old once the new one is complete.
 */

/* Runs trace-cmd to record KVM's and the scheduler's events, and adds the VM map. */
gboolean kvs_record_kvm (const KvsHost *host, const KvsRecordOptions *options, KvsJob *job,
                         GError **error);
/* Writes the same events to standard output as they come, as a perf pipe. The command's own output
 * goes to standard error. A reader that leaves ends the recording. */
gboolean kvs_record_stream (const KvsHost *host, const KvsRecordOptions *options, GError **error);
/* Saves the events around each of the first exits that are slower than the limit, and not idle. */
gboolean kvs_record_slow_exits (const KvsHost *host, const KvsRecordOptions *options, KvsJob *job,
                                GError **error);
/* Runs perf to sample loads and stores. */
gboolean kvs_record_memory (const KvsHost *host, const KvsRecordOptions *options, GError **error);

gboolean kvs_require_trace_cmd (GError **error);
/* The KvsPresetEvents that @options ask for. Fails if the host cannot record as they say. */
GArray *kvs_record_list_events (const KvsHost *host, const KvsRecordOptions *options,
                                const char *tracefs, GError **error);
void kvs_record_report_progress (const KvsRecordOptions *options, const char *format, ...)
    G_GNUC_PRINTF (2, 3);
