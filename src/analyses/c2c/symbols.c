#include "analyses/c2c/symbols.h"

#include "analyses/c2c/binary.h"
#include "base/error.h"
#include "base/text.h"
#include "input/bytes.h"
#include "query/names.h"

#include <glib/gi18n.h>
#include <linux/perf_event.h>

#define FEATURE_BUILD_ID 2
#define MISC_BUILD_ID_SIZE (1 << 15)
#define MAX_BUILD_ID_SIZE 20
#define KERNEL_NAME "[kernel.kallsyms]"

/* A mapped file as found on this machine. Either may be NULL. */
typedef struct
{
  KvsBinary *program;
  KvsBinary *debug; /* its separate debug information */
} Object;

struct _KvsSymbols
{
  KvsSymbolOptions options;
  GHashTable *build_ids; /* by recorded path */
  KvsNames *kernel;
  guint64 kernel_shift; /* from the recorded boot's addresses to those in the kallsyms file */

  GMutex lock;
  GHashTable *objects; /* by build id and path */
  GPtrArray *problems;
  gboolean missed_kernel;
};

static void
object_free (gpointer data)
{
  Object *object = data;

  g_clear_pointer (&object->program, kvs_binary_free);
  g_clear_pointer (&object->debug, kvs_binary_free);
  g_free (object);
}

static GHashTable *
read_build_ids (const KvsTrace *trace)
{
  GHashTable *ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GBytes) feature =
      kvs_perf_load_feature (kvs_trace_get_reader (trace), FEATURE_BUILD_ID);

  if (!feature)
    return ids;
  for (KvsCursor cursor =
           kvs_cursor_for_bytes (feature, kvs_trace_get_recording (trace)->schema->big_endian);
       cursor.left;)
    {
      /* A record header, a process id, the id padded to 24 bytes, and the path. */
      const gsize fixed_size = 8 + 4 + 24;

      kvs_cursor_u32 (&cursor);

      guint16 misc = kvs_cursor_u16 (&cursor);
      guint16 size = kvs_cursor_u16 (&cursor);

      kvs_cursor_u32 (&cursor);

      const guint8 *id = kvs_cursor_take (&cursor, 24);
      const guint8 *path = size > fixed_size ? kvs_cursor_take (&cursor, size - fixed_size) : NULL;

      if (!id || !path)
        break;

      gsize id_size = misc & MISC_BUILD_ID_SIZE ? MIN (id[MAX_BUILD_ID_SIZE], MAX_BUILD_ID_SIZE)
                                                : MAX_BUILD_ID_SIZE;

      if (id_size > 1)
        g_hash_table_insert (ids, g_strndup ((const char *) path, size - fixed_size),
                             kvs_format_build_id (id, id_size));
    }
  return ids;
}

/* The kernel's image moves at each boot. perf names its map after one symbol, as in
 * "[kernel.kallsyms]_text", and stores that symbol's address as the map's file offset. */
static guint64
find_kernel_shift (const KvsTrace *trace, const KvsNames *kallsyms)
{
  guint n_changes;
  const KvsTaskChange *changes =
      kvs_perf_get_task_changes (kvs_trace_get_reader (trace), &n_changes);
  guint64 address;

  for (guint i = 0; i < n_changes; i++)
    {
      const KvsTaskChange *map = &changes[i];

      if (map->kind == KVS_TASK_MAP && map->name && g_str_has_prefix (map->name, KERNEL_NAME))
        return map->file_offset &&
                       kvs_names_find_address (kallsyms, map->name + strlen (KERNEL_NAME), &address)
                   ? address - map->file_offset
                   : 0;
    }
  return 0;
}

KvsSymbols *
kvs_symbols_new (KvsTrace *trace, const KvsSymbolOptions *options, GError **error)
{
  g_autoptr (KvsSymbols) symbols = g_atomic_rc_box_new0 (KvsSymbols);
  const char *cache = options->cache ? options->cache : g_getenv ("PERF_BUILDID_DIR");

  g_mutex_init (&symbols->lock);
  symbols->options.symfs = g_strdup (options->symfs ? options->symfs : "/");
  symbols->options.cache =
      cache ? g_strdup (cache) : g_build_filename (g_get_home_dir (), ".debug", NULL);
  symbols->options.kallsyms = g_strdup (options->kallsyms);
  symbols->build_ids = read_build_ids (trace);
  symbols->objects = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, object_free);
  symbols->problems = g_ptr_array_new_null_terminated (1, g_free, TRUE);

  if (!g_file_test (symbols->options.symfs, G_FILE_TEST_IS_DIR))
    {
      g_autofree char *name = kvs_text_for_display (symbols->options.symfs);

      kvs_set_error (error, KVS_ERROR_UNREADABLE,
                     _ ("Cannot look for binaries in “%s”: it is not a folder."), name);
      return NULL;
    }
  if (options->kallsyms)
    {
      symbols->kernel = kvs_names_with_symbols (NULL, options->kallsyms, error);
      if (!symbols->kernel)
        return NULL;
      symbols->kernel_shift = find_kernel_shift (trace, symbols->kernel);
    }
  return g_steal_pointer (&symbols);
}

KvsSymbols *
kvs_symbols_ref (KvsSymbols *symbols)
{
  return g_atomic_rc_box_acquire (symbols);
}

static void
symbols_clear (gpointer data)
{
  KvsSymbols *symbols = data;

  g_free (symbols->options.symfs);
  g_free (symbols->options.kallsyms);
  g_free (symbols->options.cache);
  g_hash_table_unref (symbols->build_ids);
  g_clear_pointer (&symbols->kernel, kvs_names_unref);
  g_mutex_clear (&symbols->lock);
  g_hash_table_unref (symbols->objects);
  g_ptr_array_unref (symbols->problems);
}

void
kvs_symbols_unref (KvsSymbols *symbols)
{
  g_atomic_rc_box_release_full (symbols, symbols_clear);
}

const KvsSymbolOptions *
kvs_symbols_get_options (const KvsSymbols *symbols)
{
  return &symbols->options;
}

/* perf cuts a long id short, and used to pad a short one with zeros. */
static gboolean
has_build_id (const KvsBinary *binary, const char *recorded)
{
  const char *own = kvs_binary_get_build_id (binary);
  gsize length = own ? MIN (strlen (own), 2 * MAX_BUILD_ID_SIZE) : 0;

  return own && strncmp (own, recorded, length) == 0 &&
         !recorded[length + strspn (recorded + length, "0")];
}

/* The file @root/.build-id/ab/cdef…@suffix, if it has that id. */
static KvsBinary *
open_by_build_id (const char *root, const char *id, const char *suffix)
{
  g_autofree char *path = g_strdup_printf ("%s/.build-id/%.2s/%s%s", root, id, id + 2, suffix);
  g_autoptr (KvsBinary) binary = kvs_binary_open (path);

  return binary && has_build_id (binary, id) ? g_steal_pointer (&binary) : NULL;
}

static KvsBinary *
open_program (KvsSymbols *symbols, const char *recorded_path, const char *id)
{
  g_autofree char *path = g_build_filename (symbols->options.symfs, recorded_path, NULL);
  g_autoptr (KvsBinary) at_path = kvs_binary_open (path);

  if (at_path && (!id || has_build_id (at_path, id)))
    return g_steal_pointer (&at_path);

  /* perf's cache has a folder for each id, where it once had the file itself. */
  static const char *const suffixes[] = { "/elf", "/vdso", "" };

  for (guint i = 0; id && i < G_N_ELEMENTS (suffixes); i++)
    {
      KvsBinary *cached = open_by_build_id (symbols->options.cache, id, suffixes[i]);

      if (cached)
        return cached;
    }

  g_autofree char *name = kvs_text_for_display (path);

  if (at_path)
    g_ptr_array_add (
        symbols->problems,
        g_strdup_printf (
            _ ("“%s” is not the build that was recorded, so its symbols are not used."), name));
  else if (*recorded_path == '/' && !g_file_test (path, G_FILE_TEST_EXISTS))
    g_ptr_array_add (
        symbols->problems,
        g_strdup_printf (
            _ ("“%s” is not on this machine, so addresses in it are shown as offsets."), name));
  return NULL;
}

static KvsBinary *
open_debug (const KvsSymbols *symbols, const KvsBinary *program)
{
  const char *id = kvs_binary_get_build_id (program);
  g_autofree char *root = g_build_filename (symbols->options.symfs, "usr/lib/debug", NULL);
  KvsBinary *debug = id ? open_by_build_id (root, id, ".debug") : NULL;

  return debug || !id ? debug : open_by_build_id (symbols->options.cache, id, "/debug");
}

static const Object *
get_object (KvsSymbols *symbols, const KvsTaskChange *map)
{
  g_autofree char *id =
      map->build_id_size
          ? kvs_format_build_id (map->build_id, MIN (map->build_id_size, MAX_BUILD_ID_SIZE))
          : g_strdup (g_hash_table_lookup (symbols->build_ids, map->name));
  g_autofree char *key = g_strconcat (id ? id : "", " ", map->name, NULL);
  Object *object = g_hash_table_lookup (symbols->objects, key);

  if (!object)
    {
      object = g_new0 (Object, 1);
      object->program = open_program (symbols, map->name, id);
      object->debug = object->program ? open_debug (symbols, object->program) : NULL;
      g_hash_table_insert (symbols->objects, g_steal_pointer (&key), object);
    }
  return object;
}

static char *
name_object (const KvsMap *map)
{
  const char *name = map->change->name;

  if (g_str_has_prefix (name, KERNEL_NAME))
    return g_strdup ("[kernel]");
  return g_str_has_prefix (name, "//anon") ? g_strdup ("[anon]") : g_path_get_basename (name);
}

/* FALSE if the binary is missing, or has nothing at @address. */
static gboolean
find_in_file (KvsSymbols *symbols, const KvsMap *map, guint64 address, gboolean is_code,
              KvsLocation *location)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&symbols->lock);
  const Object *object = get_object (symbols, map->change);
  KvsBinary *binaries[] = { object->debug, object->program };
  gboolean is_beyond = address - map->change->start >= map->change->length;

  if (!object->program ||
      !kvs_binary_get_address (object->program, kvs_map_get_file_offset (map, address), is_beyond,
                               &address))
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (binaries); i++)
    {
      if (binaries[i] && !location->symbol)
        location->symbol = kvs_binary_find_symbol (binaries[i], address);
      if (binaries[i] && is_code && !location->source)
        location->source = kvs_binary_find_source (binaries[i], address);
    }
  return TRUE;
}

static char *
find_in_kernel (KvsSymbols *symbols, const KvsMap *map, guint64 address)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&symbols->lock);
  gboolean is_image = map && g_str_has_prefix (map->change->name, KERNEL_NAME);

  if (!symbols->kernel && map && !symbols->missed_kernel)
    {
      symbols->missed_kernel = TRUE;
      g_ptr_array_add (
          symbols->problems,
          g_strdup (_ (
              "Kernel addresses get names from a copy of the recorded machine’s /proc/kallsyms.")));
    }
  /* Modules do not move with the image. */
  if (!symbols->kernel || (map && !is_image && symbols->kernel_shift))
    return NULL;
  return kvs_names_get_symbol (symbols->kernel, 0, address + symbols->kernel_shift);
}

static KvsLocation
find_location (KvsSymbols *symbols, const KvsAddressSpaces *spaces, const KvsSampleContext *context,
               guint64 address, gboolean is_code)
{
  KvsAddressSpace space =
      kvs_address_spaces_get (spaces, context->cpu_mode, context->pid, context->time);
  const KvsMap *map = kvs_address_spaces_find (spaces, space, address);
  KvsLocation location = { NULL };

  if (map && !map->change->name)
    return location;
  if (context->cpu_mode == PERF_RECORD_MISC_KERNEL)
    location.symbol = find_in_kernel (symbols, map, address);
  else if (map && map->is_file)
    find_in_file (symbols, map, address, is_code, &location);
  else if (map && !is_code)
    {
      /* What does not fit into a binary's last page of its zeroed data is anonymous memory. */
      const KvsMap *before = kvs_address_spaces_find (spaces, space, map->change->start - 1);

      if (before && before->is_file && before->change->name &&
          find_in_file (symbols, before, address, FALSE, &location))
        map = before;
    }
  if (!map)
    return location;

  location.object = name_object (map);
  if (!location.symbol && map->is_file)
    location.symbol = g_strdup_printf ("%s+0x%" G_GINT64_MODIFIER "x", location.object,
                                       map->is_kernel ? address - map->change->start
                                                      : kvs_map_get_file_offset (map, address));
  return location;
}

KvsLocation
kvs_symbols_find_line (KvsSymbols *symbols, const KvsMemory *memory, guint32 line, guint offset)
{
  const KvsCacheLine *first = &memory->lines[line];

  return find_location (
      symbols, memory->spaces,
      &(KvsSampleContext){ .time = first->time, .pid = first->pid, .cpu_mode = first->cpu_mode },
      first->address + offset, FALSE);
}

KvsLocation
kvs_symbols_find_code (KvsSymbols *symbols, const KvsAddressSpaces *spaces,
                       const KvsSampleContext *context, guint64 address)
{
  return find_location (symbols, spaces, context, address, TRUE);
}

void
kvs_location_clear (KvsLocation *location)
{
  g_clear_pointer (&location->symbol, g_free);
  g_clear_pointer (&location->object, g_free);
  g_clear_pointer (&location->source, g_free);
}

GStrv
kvs_symbols_get_problems (KvsSymbols *symbols)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&symbols->lock);

  return g_strdupv ((GStrv) symbols->problems->pdata);
}
