#pragma once

#include "load/load.h"
#include "query/query.h"

/* The options that say how to read a trace and which of its spans to ask about. The commands and
 * the window parse them here, so both take the same values and refuse the rest in the same words.
 *
 * A new option is a member of KvsOptionText, an entry in entries.c and its check in options.c. */

typedef enum
{
  KVS_OPTIONS_READING = 1 << 0, /* --reader, --tsc-khz, --memory-limit, --guest and its aids */
  KVS_OPTIONS_SCOPE = 1 << 1,   /* --vcpu, --tid, --pid, --cpu, --from, --to, --no-idle */
  KVS_OPTIONS_EXITS = 1 << 2,   /* --reason, --detail and the other filters; the files of names */
  KVS_OPTIONS_REPORT = 1 << 3,  /* --event, --pair */
  KVS_OPTIONS_ALL = (1 << 4) - 1,
} KvsOptionGroups;

/* The values as the user wrote them. An option that was not given is NULL or FALSE. */
typedef struct
{
  char *reader;
  char *tsc_khz;
  char *memory_limit;
  GStrv guests;
  GStrv guest_offsets;
  GStrv guest_tids;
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
  char *guest_task;
  char *level;
  char *match;
  char *pc;
  char *min_duration;
  char *max_duration;
  GStrv range_files;
  char *symbol_file;
} KvsOptionText;

/* Start with zeros. kvs_options_check () fills in @load and @filter, which point into @text. */
typedef struct
{
  KvsOptionText text;
  KvsLoadOptions load; /* It leaves out all that the filter does not need. */
  GArray *guests;      /* KvsGuestFile */
  KvsQuery filter;     /* It has no trace and no range. */
} KvsOptions;

/* Has @context parse the options of @groups into @options. */
void kvs_options_add_entries (KvsOptions *options, KvsOptionGroups groups, GOptionContext *context);
/* Checks all that can be checked without the trace, reads the files of names, and sets the
 * memory limit of the process. */
gboolean kvs_options_check (KvsOptions *options, GError **error);
/* The filter and the range on @trace. It does not check that the trace has the events for them. */
KvsQuery *kvs_options_make_query (const KvsOptions *options, KvsTrace *trace, GError **error);
void kvs_options_clear (KvsOptions *options);

/* Finds the @value of @option among @choices, which end in NULL. A NULL @value leaves @index as it
 * is. */
gboolean kvs_parse_choice (const char *option, const char *value, const char *const *choices,
                           guint *index, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KvsOptions, kvs_options_clear)
