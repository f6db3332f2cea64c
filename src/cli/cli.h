#pragma once

#include "load/load.h"
#include "output/table-writer.h"
#include "query/statistics.h"

/* One run of one command: its options, its output and its exit status. */
typedef struct _KvsCli KvsCli;

/* Options that several commands share. */
typedef enum
{
  KVS_CLI_INPUT = 1 << 0,  /* FILE, -i, --reader, --tsc-khz */
  KVS_CLI_FORMAT = 1 << 1, /* --format */
  KVS_CLI_SORT = 1 << 2,   /* --sort, --reverse */
  KVS_CLI_SCOPE = 1 << 3,  /* --vcpu, --tid, --pid, --cpu, --from, --to, --no-idle */
  KVS_CLI_EXITS = 1 << 4,  /* --event, --pair, --reason, --detail, the names files and the like */
  /* These three add no option. */
  KVS_CLI_LOADS_ALL = 1 << 5,      /* the command looks beyond --from and --to */
  KVS_CLI_LISTS_NOTES = 1 << 6,    /* the trace's notes are part of its result */
  KVS_CLI_ANY_VCPU_COUNT = 1 << 7, /* the command does no work for each vCPU */
  KVS_CLI_QUERY = KVS_CLI_INPUT | KVS_CLI_FORMAT | KVS_CLI_SORT | KVS_CLI_SCOPE | KVS_CLI_EXITS,
} KvsCliOptions;

#define KVS_CLI_BY_ENTRY(text)                                                                     \
  {                                                                                                \
    "by", 0, 0, G_OPTION_ARG_STRING, text,                                                         \
        N_ ("Group by reason, detail, device, pc, vcpu, vm, cpu, level, ending or handler"),       \
        N_ ("KEY,…")                                                                               \
  }

enum
{
  KVS_STATUS_DONE,
  KVS_STATUS_FAILED,
  KVS_STATUS_USAGE,
  KVS_STATUS_DAMAGED
};

typedef struct
{
  const char *name;
  const char *arguments; /* for --help, in N_ () */
  const char *summary;   /* in N_ () */
  KvsCliOptions shared_options;
  KvsContents contents;        /* what it needs loaded, besides what its options do */
  const GOptionEntry *options; /* its own; may be NULL */
  guint max_files;
  /* KVS_ERROR_USAGE ends with status 2, any other error with 1. Success is 0, or 3 if a loaded
   * file was damaged. */
  gboolean (*run) (KvsCli *cli, GError **error);
} KvsCommand;

extern const KvsCommand kvs_command_report, kvs_command_info, kvs_command_vcpus, kvs_command_exits,
    kvs_command_histogram, kvs_command_preemptors, kvs_command_events, kvs_command_compare,
    kvs_command_c2c, kvs_command_export, kvs_command_record;

/* Parses the arguments after the command's name, runs it and returns the exit status. */
int kvs_cli_run (const KvsCommand *command, int argc, char **argv);

/* The arguments that are no options, NULL-terminated, without a "--". */
const char *const *kvs_cli_get_arguments (const KvsCli *cli);
/* Its progress shows on standard error, where that is a terminal. */
KvsJob *kvs_cli_get_job (const KvsCli *cli);
KvsOutputFormat kvs_cli_get_format (const KvsCli *cli);
/* Standard output, through the pager for a table on a terminal. */
GOutputStream *kvs_cli_get_output (KvsCli *cli);

/* Reads the value of --by, which may be NULL, and has later loads include what it needs. */
gboolean kvs_cli_parse_grouping (KvsCli *cli, const char *text, KvsGrouping *grouping,
                                 GError **error);
/* Says on standard error why a key of @grouping will be empty, if one will. */
void kvs_cli_note_unknown_keys (KvsCli *cli, const KvsTrace *trace, const KvsGrouping *grouping);

/* Loads the file at @position among the arguments, or the default one, and prints its notes. */
KvsTrace *kvs_cli_load (KvsCli *cli, guint position, GError **error);
/* The shared filters. It does not check that the trace has KVM events. */
KvsQuery *kvs_cli_make_query (KvsCli *cli, KvsTrace *trace, GError **error);
/* The two together, for the first file. */
KvsQuery *kvs_cli_load_query (KvsCli *cli, GError **error);

/* Whether --sort or --reverse was given, and a table in that order. */
gboolean kvs_cli_has_order (const KvsCli *cli);
KvsTable *kvs_cli_sort_table (const KvsCli *cli, KvsTable *table, GError **error);
/* Sorts and writes @table as the options say. */
gboolean kvs_cli_print_table (KvsCli *cli, KvsTable *table, GError **error);
/* Writes to the output; for the prose around a table. */
gboolean kvs_cli_print (KvsCli *cli, GError **error, const char *format, ...) G_GNUC_PRINTF (3, 4);
/* One line on standard error. */
void kvs_cli_note (KvsCli *cli, const char *format, ...) G_GNUC_PRINTF (2, 3);
