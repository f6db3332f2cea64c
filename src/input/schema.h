#pragma once

#include "base/notes.h"

/* The value of a field that this record, or this kernel, does not have. */
#define KVS_ABSENT G_MAXUINT64
#define KVS_MAX_EVENT_TYPES 65536

typedef struct
{
  char *name;
  guint offset;
  guint size;
  gboolean is_signed;
  gboolean is_number;
} KvsField;

typedef struct
{
  guint64 value;
  char *name;
} KvsSymbol;

/* One __print_symbolic () or __print_flags () of a format. */
typedef struct
{
  char *field;
  gboolean is_flags;
  GArray *symbols; /* KvsSymbol */
} KvsSymbolTable;

typedef enum
{
  KVS_FORMAT_UNPARSED,
  KVS_FORMAT_PARSED,
  KVS_FORMAT_BROKEN,
} KvsFormatState;

/* The layout of one kind of event. */
typedef struct
{
  guint id;
  char *system; /* NULL where the input does not say */
  char *name;
  GBytes *source; /* the kernel's format file; NULL for an event read from text */
  KvsFormatState state;
  GArray *fields;    /* KvsField */
  GPtrArray *tables; /* KvsSymbolTable, in the order of the print format */
  guint text_offset; /* without @source: where in a record the event's own text begins */
} KvsFormat;

typedef struct
{
  gboolean big_endian;
  guint long_size;
  GPtrArray *formats; /* KvsFormat */
  GPtrArray *by_id;
  GHashTable *by_name;                   /* a GPtrArray of the formats with each name */
  guint8 is_format[KVS_MAX_EVENT_TYPES]; /* by id, for the hot loop */
} KvsSchema;

KvsSchema *kvs_schema_new (void);
void kvs_schema_free (KvsSchema *schema);

/* Adds a kernel format file, reading only its name and id. NULL if it has none. */
KvsFormat *kvs_schema_add_source (KvsSchema *schema, const char *system, const void *text,
                                  gsize size);
/* Adds a format whose fields the caller supplies. NULL if @id is taken or out of range. */
KvsFormat *kvs_schema_add (KvsSchema *schema, guint id, const char *system, const char *name);

/* A NULL @system, here or in the format, matches any. */
KvsFormat *kvs_schema_find (const KvsSchema *schema, const char *system, const char *name);

static inline KvsFormat *
kvs_schema_get (const KvsSchema *schema, guint id)
{
  return id < schema->by_id->len ? schema->by_id->pdata[id] : NULL;
}

/* Fills in @format's fields and tables, once. libtraceevent does the parsing in the helper process,
 * so a damaged format ends as KVS_FORMAT_BROKEN. Fails only where the helper cannot be run. */
gboolean kvs_schema_parse (const KvsSchema *schema, KvsFormat *format, GError **error);
/* The same for several, in one round trip. A format may come more than once. */
gboolean kvs_schema_parse_all (const KvsSchema *schema, KvsFormat *const *formats, guint n_formats,
                               GError **error);

void kvs_format_add_field (KvsFormat *format, const char *name, guint offset, guint size,
                           gboolean is_signed, gboolean is_number);
KvsSymbolTable *kvs_format_add_table (KvsFormat *format, const char *field, gboolean is_flags);
const KvsField *kvs_format_find_field (const KvsFormat *format, const char *name);
/* The @nth table on @field. Accepts a NULL @format. */
const KvsSymbolTable *kvs_format_find_table (const KvsFormat *format, const char *field,
                                             gboolean is_flags, guint nth);

void kvs_symbol_table_add (KvsSymbolTable *table, guint64 value, const char *name);
/* Compares only the bits of @mask: tables say -1 where a 32-bit field holds 0xffffffff. Accepts a
 * NULL @table. */
const char *kvs_symbol_table_lookup (const KvsSymbolTable *table, guint64 value, guint64 mask);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsSchema, kvs_schema_free)
