#pragma once

#include "support/support.h"

/* The threads of kvs_two_vms (): A and B are vCPUs 0 and 1 of one VM, C is vCPU 0 of another. */
enum
{
  VM1 = 100,
  A,
  B,
  VM2 = 200,
  C,
  WORKER = 50
};

KvsSynth *kvs_two_vms (const KvsSynthMachine *machine);

/* COMMAND is a subcommand and its options, such as "report --event msr". */
KvsRun *kvs_ask (const char *path, const char *command);
KvsCsv *kvs_ask_csv (const char *path, const char *command);

/* Checks some columns of every row, as kvs_assert_rows () does. */
#define expect_in(path, command, columns, rows)                                                    \
  kvs_expect_in (G_STRLOC, path, command, columns, rows)
void kvs_expect_in (const char *where, const char *path, const char *command, const char *columns,
                    const char *rows);
/* The same for the events so far, as trace.dat and as perf.data. */
#define expect(s, command, columns, rows) kvs_expect (G_STRLOC, s, command, columns, rows)
void kvs_expect (const char *where, KvsSynth *s, const char *command, const char *columns,
                 const char *rows);
/* Status 1, no output, and a message with the file's name and CAUSE, in any case. */
#define expect_refusal(path, command, cause) kvs_expect_refusal (G_STRLOC, path, command, cause)
void kvs_expect_refusal (const char *where, const char *path, const char *command,
                         const char *cause);

/* Checks that both trace.dat readers give the same CSV, and returns its number of rows. */
guint kvs_compare_readers (const char *path, const char *command);

/* Thousands of exits on four CPUs, with short and long records and pauses that need a time
 * extension. Returns the rows of `exits` for KVS_EXIT_COLUMNS. */
char *kvs_emit_traffic (KvsSynth *s, gboolean migrate);
#define KVS_EXIT_COLUMNS "start_ns,duration_ns,tid,cpu,name"
#define KVS_TRAFFIC_EXITS 3000

/* Runs a compressor, and returns the path of its output. */
const char *kvs_compress (const char *program, const char *path, const char *name);
/* A copy in which the first FROM is overwritten with TO, which is as long. */
const char *kvs_patched (const char *path, const char *from, const char *to);
