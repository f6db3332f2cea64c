#pragma once

#include "analyses.h"
#include "options/options.h"
#include "output/table-writer.h"
#include "query/statistics.h"

/* One run of one command: its options, its output and its exit status. */
typedef struct _KvsCli KvsCli;

/* The options that a command shares with others, and how it loads its trace. */
typedef enum
{
  KVS_CLI_INPUT = KVS_OPTIONS_READING, /* It also adds FILE and -i. */
  KVS_CLI_SCOPE = KVS_OPTIONS_SCOPE,
  KVS_CLI_EXITS = KVS_OPTIONS_EXITS,
  KVS_CLI_REPORT = KVS_OPTIONS_REPORT,
  KVS_CLI_FORMAT = 1 << 8, /* --format, --columns, --no-pager */
  KVS_CLI_SORT = 1 << 9,   /* --sort, --reverse */
  /* The remaining flags add no option. */
  KVS_CLI_LOADS_ALL = 1 << 10,      /* The command looks beyond --from and --to. */
  KVS_CLI_LISTS_NOTES = 1 << 11,    /* The trace's notes are part of its result. */
  KVS_CLI_ANY_VCPU_COUNT = 1 << 12, /* It does no work for each vCPU, so their limit is lifted. */
  KVS_CLI_LOADS_ALL_THREADS = 1 << 13, /* The command looks beyond --tid. */
  KVS_CLI_PAGE = 1 << 14,              /* --format also takes html. */
  KVS_CLI_METRICS = 1 << 15,           /* --format also takes prometheus. */
  KVS_CLI_NO_PAGER = 1 << 16,          /* Its output may never end. */
  KVS_CLI_QUERY = KVS_OPTIONS_ALL | KVS_CLI_FORMAT | KVS_CLI_SORT,
} KvsCliOptions;

#define KVS_CLI_BY_ENTRY(text)                                                                     \
  {                                                                                                \
    .long_name = "by", .arg = G_OPTION_ARG_STRING, .arg_data = (text),                             \
    .description = N_ (                                                                            \
        "Group by reason, detail, device, pc, function, mode, guest-task, vcpu, vm, cpu, level, "  \
        "ending, handler or sender"),                                                              \
    .arg_description = N_ ("KEY,…")                                                                \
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
  const char *arguments; /* This and @summary are for --help, and marked with N_ (). */
  const char *summary;
  KvsCliOptions shared_options;
  KvsContents contents;        /* What it needs loaded, besides what its filters need. */
  const GOptionEntry *options; /* Its own options, or NULL. */
  guint max_files;
  /* The columns that a narrow terminal keeps, the most useful first. See KvsTableLayout. */
  const char *column_priorities;
  /* KVS_ERROR_USAGE ends with status 2, any other error with 1. Success is 0, or 3 if a loaded
   * file was damaged. */
  gboolean (*run) (KvsCli *cli, GError **error);
} KvsCommand;

extern const KvsCommand kvs_command_report, kvs_command_info, kvs_command_vcpus, kvs_command_exits,
    kvs_command_histogram, kvs_command_preemptors, kvs_command_ipis, kvs_command_timers,
    kvs_command_tasks, kvs_command_compare, kvs_command_export, kvs_command_record, kvs_command_top;

/* Each analysis has a command of its name, in command-NAME.c. */
#define KVS_DECLARE_COMMAND(name) extern const KvsCommand kvs_command_##name;
KVS_FOR_EACH_ANALYSIS (KVS_DECLARE_COMMAND)

/* Parses the arguments after the command's name, runs it and returns the exit status. */
int kvs_cli_run (const KvsCommand *command, int argc, char **argv);

/* The arguments that are not options, without a leading "--". The list ends in NULL. */
const char *const *kvs_cli_get_arguments (const KvsCli *cli);
/* The job's progress is shown on standard error, if that is a terminal. */
KvsJob *kvs_cli_get_job (const KvsCli *cli);
KvsOutputFormat kvs_cli_get_format (const KvsCli *cli);
/* Whether --format is html. */
gboolean kvs_cli_wants_page (const KvsCli *cli);
/* Whether it is prometheus. */
gboolean kvs_cli_wants_metrics (const KvsCli *cli);
const KvsOptionText *kvs_cli_get_option_text (const KvsCli *cli);
void kvs_cli_stop_progress (KvsCli *cli);
/* Standard output, through the pager for a table on a terminal. */
GOutputStream *kvs_cli_get_output (KvsCli *cli);

/* Reads the value of --by, which may be NULL, and has later loads include what it needs. */
gboolean kvs_cli_parse_grouping (KvsCli *cli, const char *text, KvsGrouping *grouping,
                                 GError **error);
/* Says on standard error why a key of @grouping will be empty, if one will. */
void kvs_cli_note_unknown_keys (KvsCli *cli, const KvsTrace *trace, const KvsGrouping *grouping);

/* How the options and the command would have a trace loaded. */
KvsLoadOptions kvs_cli_get_load_options (const KvsCli *cli);
/* Prints the notes of the file at @path. One about damage decides the exit status. */
void kvs_cli_print_notes (KvsCli *cli, const char *path, const KvsNotes *notes);
/* Loads the file at @position among the arguments, or the default one, and prints its notes. */
KvsTrace *kvs_cli_load (KvsCli *cli, guint position, GError **error);
/* That of the latest load, which holds its guests. */
KvsWorkspace *kvs_cli_get_workspace (const KvsCli *cli);
/* Names on standard error the guests' traces that lie beside that one, and were not given. */
void kvs_cli_offer_guests (KvsCli *cli);
/* Fails if @path is one of the files of that workspace. */
gboolean kvs_cli_check_output (const KvsCli *cli, const char *path, GError **error);
/* Makes a query of the shared filters. It does not check that the trace has KVM events. */
KvsQuery *kvs_cli_make_query (KvsCli *cli, KvsTrace *trace, GError **error);
/* Loads the first file and makes its query. */
KvsQuery *kvs_cli_load_query (KvsCli *cli, GError **error);

/* Whether --sort or --reverse was given. */
gboolean kvs_cli_has_order (const KvsCli *cli);
/* Returns @table in the order that they ask for. */
KvsTable *kvs_cli_sort_table (const KvsCli *cli, KvsTable *table, GError **error);
/* What --columns and the terminal's width ask for. */
const KvsTableLayout *kvs_cli_get_layout (const KvsCli *cli);
/* Writes @table in the format and the layout that the options ask for. */
gboolean kvs_cli_write_table (KvsCli *cli, const KvsTable *table, GError **error);
/* Sorts and writes @table as the options say. */
gboolean kvs_cli_print_table (KvsCli *cli, KvsTable *table, GError **error);
/* Writes the text around a table to the output. */
gboolean kvs_cli_print (KvsCli *cli, GError **error, const char *format, ...) G_GNUC_PRINTF (3, 4);
/* Writes one line to standard error. */
void kvs_cli_note (KvsCli *cli, const char *format, ...) G_GNUC_PRINTF (2, 3);
