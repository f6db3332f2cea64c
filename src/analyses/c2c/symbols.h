#pragma once

#include "analyses/c2c/memory.h"

/* Names for the addresses of one trace. A binary is opened when an address in it is first asked
 * for. Any thread may ask. */
typedef struct _KvsSymbols KvsSymbols;

/* Each may be NULL. */
typedef struct
{
  char *symfs;    /* a folder that stands for the recorded machine's root */
  char *kallsyms; /* a copy of its /proc/kallsyms */
  char *cache;    /* perf's build-id cache; by default $PERF_BUILDID_DIR or ~/.debug */
} KvsSymbolOptions;

/* The GOptionEntries that fill in the static @options, the same in both programs. */
/* clang-format off */
#define KVS_SYMBOL_OPTION_ENTRIES(options)                                                         \
  { "symfs", 0, 0, G_OPTION_ARG_FILENAME, &(options).symfs,                                        \
    N_("Look for the recorded binaries under this folder"), N_("FOLDER") },                        \
  { "kallsyms", 0, 0, G_OPTION_ARG_FILENAME, &(options).kallsyms,                                  \
    N_("Name the host kernel’s addresses from this copy of /proc/kallsyms"), N_("FILE") },         \
  { "buildid-dir", 0, 0, G_OPTION_ARG_FILENAME, &(options).cache,                                  \
    N_("Use this build-id cache of perf’s, and not ~/.debug"), N_("FOLDER") }
/* clang-format on */

/* The names of an address. Each may be NULL. */
typedef struct
{
  char *symbol; /* "counters+0x18", or without the binary "libc.so.6+0x97f40" */
  char *object; /* "libc.so.6", "[heap]" */
  char *source; /* of code: "main.c:42" */
} KvsLocation;

/* Who used an address, and when. */
typedef struct
{
  gint64 time;
  gint32 pid;
  guint cpu_mode;
} KvsSampleContext;

KvsSymbols *kvs_symbols_new (KvsTrace *trace, const KvsSymbolOptions *options, GError **error);
KvsSymbols *kvs_symbols_ref (KvsSymbols *symbols);
void kvs_symbols_unref (KvsSymbols *symbols);

/* With the defaults filled in. */
const KvsSymbolOptions *kvs_symbols_get_options (const KvsSymbols *symbols);

KvsLocation kvs_symbols_find_line (KvsSymbols *symbols, const KvsMemory *memory, guint32 line,
                                   guint offset);
KvsLocation kvs_symbols_find_code (KvsSymbols *symbols, const KvsAddressSpaces *spaces,
                                   const KvsSampleContext *context, guint64 address);
void kvs_location_clear (KvsLocation *location);

/* Why some of the addresses asked for so far have no name: translated sentences. */
GStrv kvs_symbols_get_problems (KvsSymbols *symbols);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsSymbols, kvs_symbols_unref)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KvsLocation, kvs_location_clear)
