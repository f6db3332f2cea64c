#pragma once

#include "cli/cli.h"
#include "load/load.h"

/* The options that commands share, as the user wrote them. */
typedef struct
{
  char *input;
  char *reader;
  char *tsc_khz;
  char *format;
  gboolean no_pager;
  char *sort;
  gboolean reverse;
  GStrv vcpus;
  GStrv tids;
  GStrv pids;
  GStrv cpus;
  char *from;
  char *to;
  gboolean no_idle;
  gboolean no_doubtful;
  char *event;
  GStrv pairs;
  char *reason;
  char *detail;
  char *device;
  char *ending;
  char *level;
  char *match;
  char *pc;
  char *min_duration;
  char *max_duration;
  GStrv range_files;
  char *symbol_file;
} KvsOptionText;

/* The same, checked as far as that is possible without the trace. */
typedef struct
{
  KvsOptionText text;
  KvsOutputFormat format;
  KvsLoadOptions load;
  KvsQuery filter; /* without a trace, a report or a range */
} KvsOptions;

void kvs_options_add_entries (KvsOptions *options, KvsCliOptions which, GOptionContext *context);
gboolean kvs_options_check (KvsOptions *options, GError **error);
KvsQuery *kvs_options_make_query (const KvsOptions *options, KvsTrace *trace, GError **error);
void kvs_options_clear (KvsOptions *options);
