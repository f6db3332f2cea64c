#pragma once

#include "ui/state/workspace-file.h"

/* What the writer and the readers of workspace files share. */

#define KVS_WORKSPACE_GROUP "kvmscope workspace"
#define KVS_WORKSPACE_VERSION 1

/* The members of a KvsGroupKey that are terms, which a file has by their names. */
typedef struct
{
  const char *key;
  KvsBy by;
  gsize offset;
} KvsTermKey;

#define KVS_N_TERM_KEYS 7
extern const KvsTermKey kvs_term_keys[KVS_N_TERM_KEYS];

/* Its name, and for a guest's task its thread id as well. */
char *kvs_term_get_unique_name (const KvsTerm *term);

/* A key file is UTF-8, and paths and names from a trace need not be. These two write and read other
 * bytes as %NN. */
char *kvs_escape_bytes (const char *text);
char *kvs_unescape_bytes (const char *text);

/* Takes keys out of a file as it reads them, so that those which are left over are the unknown
 * ones. It keeps the first error, and its functions give nothing for a key that is missing or
 * invalid. */
typedef struct
{
  GKeyFile *keys;
  const char *group;
  GError *error;
} KvsKeyReader;

void kvs_key_reader_reject (KvsKeyReader *reader, const char *key, const char *value);
char *kvs_key_reader_take_text (KvsKeyReader *reader, const char *key);
/* The same for a text that kvs_escape_bytes () wrote. */
char *kvs_key_reader_take_bytes (KvsKeyReader *reader, const char *key);
GStrv kvs_key_reader_take_list (KvsKeyReader *reader, const char *key);
gboolean kvs_key_reader_take_flag (KvsKeyReader *reader, const char *key, gboolean usual);
gboolean kvs_key_reader_take_number (KvsKeyReader *reader, const char *key, gint64 least,
                                     gint64 most, gint64 *number);
