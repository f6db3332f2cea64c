/* Runs programs and reads their CSV:
 *
 *   g_autoptr (KvsCsv) csv = kvs_cli_csv ("report", path, "--event", "msr");
 *   g_assert_cmpint (kvs_csv_int (csv, "0x6e0:W", "samples"), ==, 3);
 */
#pragma once

#include "fixtures.h"

typedef struct
{
  int status; /* the exit status, or 128 plus the signal */
  char *out;
  char *err;
} KvsRun;

/* Standard input is the file INPUT, through a pipe, or empty where that is NULL. */
KvsRun *kvs_run_argv (const char *input, const char *const *argv);
void kvs_run_free (KvsRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsRun, kvs_run_free)

/* The arguments end at the first NULL. */
#define KVS_ARGV(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define KVS_CLI_ARGV(...) KVS_ARGV (kvs_test_built ("kvmscope-cli"), __VA_ARGS__)
#define kvs_run(...) kvs_run_argv (NULL, KVS_ARGV (__VA_ARGS__))
#define kvs_cli(...) kvs_run_argv (NULL, KVS_CLI_ARGV (__VA_ARGS__))
#define kvs_cli_piped(input, ...) kvs_run_argv (input, KVS_CLI_ARGV (__VA_ARGS__))

/* Shows what the program said if the status is another. */
#define kvs_assert_status(run, expected) kvs_run_check_status (G_STRLOC, (run), (expected))
void kvs_run_check_status (const char *where, const KvsRun *run, int expected);

typedef struct KvsCsv KvsCsv;

/* Fails the test unless TEXT is RFC 4180 with a header and rows of one length. */
KvsCsv *kvs_csv_parse (const char *text);
KvsCsv *kvs_csv_load (const char *path);
/* Runs the CLI with --format=csv added, and expects status 0. */
#define kvs_cli_csv(...) kvs_csv_from_argv (KVS_CLI_ARGV (__VA_ARGS__))
KvsCsv *kvs_csv_from_argv (const char *const *argv);
void kvs_csv_free (KvsCsv *csv);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsCsv, kvs_csv_free)

guint kvs_csv_n_rows (const KvsCsv *csv);
const char *const *kvs_csv_columns (const KvsCsv *csv);
/* KEY is the text of the first column, or "COLUMN=TEXT". Returns -1 if no row has it. */
int kvs_csv_find (const KvsCsv *csv, const char *key);

/* These fail the test if the row or the column is missing, or the cell is not an integer. */
const char *kvs_csv_at (const KvsCsv *csv, guint row, const char *column);
gint64 kvs_csv_int_at (const KvsCsv *csv, guint row, const char *column);
const char *kvs_csv_cell (const KvsCsv *csv, const char *key, const char *column);
gint64 kvs_csv_int (const KvsCsv *csv, const char *key, const char *column);

/* The cells of COLUMNS, such as "name,samples", with commas between them. */
char *kvs_csv_join (const KvsCsv *csv, guint row, const char *columns);
/* Checks all rows, in order: kvs_assert_rows (csv, "name,samples", "HLT,2 CPUID,1"). */
#define kvs_assert_rows(csv, columns, expected)                                                    \
  kvs_csv_check_rows (G_STRLOC, (csv), (columns), (expected))
void kvs_csv_check_rows (const char *where, const KvsCsv *csv, const char *columns,
                         const char *expected);
