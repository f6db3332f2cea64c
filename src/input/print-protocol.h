#pragma once

#include <glib.h>

/* The protocol between print-process.c and "kvmscope-helper print big|little LONG-SIZE PLUGIN...".
 * The mode "match" has no plugins, and answers a batch with verdicts instead of texts.
 *
 * The parent sends only bytes: a batch, or the answer to a question. The child sends a kind, a
 * number and bytes, and asks for each piece of the recording when it first needs it. The file that
 * it is handed holds a guint32, the index of the current record, which the parent reads after a
 * crash. */
#define KVS_PRINT_TO_CHILD "ay"
#define KVS_PRINT_TO_PARENT "(uuay)"

typedef enum
{
  KVS_PRINT_READY,
  KVS_PRINT_REFUSED,        /* Why a plugin cannot be loaded. The number is a KvsPluginError. */
  KVS_PRINT_TEXTS,          /* per record a KvsTextMark, then a string */
  KVS_PRINT_VERDICTS,       /* per record a byte with a KvsVerdict */
  KVS_PRINT_HANDLER_FAILED, /* the number is the format's id */
  KVS_PRINT_NEED_FORMAT, /* likewise. The answer is the system as a string, then the format file */
  KVS_PRINT_NEED_FILTER, /* for a type: the expression as a string, then the format file */
  KVS_PRINT_NEED_KALLSYMS,
  KVS_PRINT_NEED_PRINTK,
  KVS_PRINT_NEED_TASKS, /* as in saved_cmdlines */
} KvsPrintMessage;

typedef enum
{
  KVS_PLUGIN_ERROR_FAILED,
  KVS_PLUGIN_ERROR_NO_LOADER,
  KVS_PLUGIN_ERROR_NO_PYTHON,
} KvsPluginError;

typedef enum
{
  KVS_TEXT_PRINTED = '+',
  KVS_TEXT_UNFIT = '-', /* the format is broken, or the record does not fit it */
} KvsTextMark;

typedef enum
{
  KVS_VERDICT_MISS, /* also where the format is broken, or the record does not fit it */
  KVS_VERDICT_MATCH,
  KVS_VERDICT_FAILED, /* libtraceevent refuses the expression */
} KvsVerdict;

/* A batch is a run of these, each followed by its data. */
typedef struct
{
  gint64 time;
  guint32 size;
  guint32 type;
  gint32 cpu;
  guint32 skips_plugins;
} KvsPrintHeader;
