/* Loads a host and then each of its guests, whose events are held against the host's exits. */

#include "base/error.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "input/tracing-data.h"
#include "load/guest-join.h"
#include "load/guest-link.h"
#include "load/guest-sync.h"
#include "load/load-private.h"
#include "load/loader.h"
#include "model/requirements.h"
#include "model/trace-builder.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

/* So many of the files beside a host's are looked into, at most. */
#define MAX_NEIGHBOURS 1000
/* With fewer of its events between entries and exits, a VM is not taken for a guest's. */
#define MIN_SHARE_TO_CHOOSE 0.9

typedef struct
{
  KvsLoader *loader;
  const KvsTrace *host;
  const GArray *owners;
  KvsSyncQuality qualities[KVS_MAX_WORKERS];
} GuestScan;

static void
guest_file_clear (gpointer data)
{
  KvsGuestFile *file = data;

  g_free (file->path);
  g_free (file->offset);
  g_clear_pointer (&file->tids, g_array_unref);
}

GArray *
kvs_guest_files_new (void)
{
  GArray *files = g_array_new (FALSE, TRUE, sizeof (KvsGuestFile));

  g_array_set_clear_func (files, guest_file_clear);
  return files;
}

GArray *
kvs_guest_files_copy (const GArray *files)
{
  GArray *copies = kvs_guest_files_new ();

  for (guint i = 0; files && i < files->len; i++)
    {
      const KvsGuestFile *file = &g_array_index (files, KvsGuestFile, i);
      const KvsGuestFile copy = { .path = g_strdup (file->path),
                                  .offset = g_strdup (file->offset),
                                  .tids = file->tids ? g_array_ref (file->tids) : NULL };

      g_array_append_val (copies, copy);
    }
  return copies;
}

static gboolean
take_batch (guint worker, const KvsBatch *batch, gpointer user_data, GError **error)
{
  GuestScan *scan = user_data;

  kvs_sync_quality_add_batch (&scan->qualities[worker], scan->host, scan->owners, batch);
  return !scan->loader || kvs_loader_add_batch (worker, batch, scan->loader, error);
}

/* @loader may be NULL. */
static gboolean
scan_guest (KvsReader *reader, KvsLoader *loader, const KvsTrace *host, const KvsGuestLink *link,
            KvsSyncQuality *quality, KvsJob *job, GError **error)
{
  GuestScan scan = { .loader = loader, .host = host, .owners = link->owners };

  if (!kvs_reader_scan (reader, take_batch, &scan, job, error))
    return FALSE;
  *quality = (KvsSyncQuality){ 0 };
  for (guint i = 0; i < KVS_MAX_WORKERS; i++)
    {
      quality->n_covered += scan.qualities[i].n_covered;
      quality->n_inside += scan.qualities[i].n_inside;
    }
  return TRUE;
}

static void
follow_link (KvsReader *reader, const KvsGuestLink *link)
{
  if (link->clock_map.cpus)
    kvs_reader_set_clock_map (reader, (KvsClockMap){ .cpus = g_array_ref (link->clock_map.cpus),
                                                     .host = link->clock_map.host });
}

/* A guest's events fall between entries and exits only with its own VM's offsets and vCPUs. */
static const KvsGuestLink *
choose_link (const GArray *links, const char *path, const KvsTrace *host,
             const KvsLoadOptions *options, KvsJob *job, GError **error)
{
  /* A pipe cannot be read again. */
  const guint n_tries = g_file_test (path, G_FILE_TEST_IS_REGULAR) ? links->len : 0;
  const KvsGuestLink *best = NULL;
  guint64 most_inside = 0;

  if (links->len == 1)
    return &g_array_index (links, KvsGuestLink, 0);
  for (guint i = 0; i < n_tries; i++)
    {
      const KvsGuestLink *link = &g_array_index (links, KvsGuestLink, i);
      g_autoptr (KvsReader) reader = kvs_open_for_load (path, NULL, options, job, error);
      KvsSyncQuality quality;

      if (!reader)
        return NULL;
      follow_link (reader, link);
      if (!scan_guest (reader, NULL, host, link, &quality, job, error))
        return NULL;
      if (kvs_sync_quality_get_share (&quality) >= MIN_SHARE_TO_CHOOSE &&
          quality.n_inside > most_inside)
        {
          best = link;
          most_inside = quality.n_inside;
        }
    }
  if (!best)
    kvs_set_error (error, KVS_ERROR_UNKNOWN_VCPUS,
                   _ ("The host ran several VMs, and its events do not tell which one it is. Give "
                      "the threads of its CPUs with --guest-tids."));
  return best;
}

static void
pass_on_notes (KvsTrace *host, const KvsWorkspaceGuest *guest)
{
  const KvsNotes *notes = kvs_trace_get_notes (guest->trace);

  for (guint i = 0; i < notes->len; i++)
    if (((const KvsNote *) notes->pdata[i])->level != KVS_NOTE_INFO)
      kvs_notes_add_about (kvs_trace_edit_notes (host), kvs_trace_get_path (guest->trace),
                           notes->pdata[i]);
  kvs_sync_quality_add_note (guest, kvs_trace_edit_notes (host));
}

/* Takes @opened. */
static gboolean
add_guest (KvsWorkspace *workspace, const KvsGuestFile *file, KvsReader *opened,
           const KvsLoadOptions *options, KvsJob *job, GError **error)
{
  KvsTrace *host = kvs_workspace_get_trace (workspace, 0);
  const guint number = kvs_workspace_count_traces (workspace);
  g_autoptr (KvsReader) reader = opened;
  g_autoptr (GArray) links = kvs_guest_links_find (file, reader, host, error);
  const KvsGuestLink *link =
      links ? choose_link (links, file->path, host, options, job, error) : NULL;
  g_autoptr (KvsLoader) loader = NULL;
  KvsWorkspaceGuest guest = { 0 };

  if (!link)
    return FALSE;
  follow_link (reader, link);
  loader = kvs_loader_new (file->path, g_steal_pointer (&reader), options, error);
  if (!loader || !scan_guest (opened, loader, host, link, &guest.sync, job, error))
    return FALSE;
  guest.trace = kvs_loader_finish (loader, job, error);
  if (!guest.trace)
    return FALSE;
  g_clear_pointer (&loader, kvs_loader_free);
  guest.name = link->name ? g_strdup (link->name) : g_path_get_basename (file->path);
  guest.owners = g_array_ref (link->owners);
  kvs_workspace_add_guest (workspace, guest);
  pass_on_notes (host, &guest);
  return kvs_join_guest (host, &guest, number, error);
}

static KvsLoadOptions
make_guest_options (const KvsLoadOptions *host_options)
{
  KvsContents contents = KVS_CONTENT_KIND (KVS_KIND_TASKS);

  if (~host_options->left_out &
      (KVS_CONTENT_KIND (KVS_KIND_GUEST_HANDLERS) | KVS_CONTENT_INTERRUPTS))
    contents |= KVS_CONTENT_KIND (KVS_KIND_GUEST_HANDLERS);
  return (KvsLoadOptions){ .tsc_khz = host_options->tsc_khz,
                           .left_out = KVS_CONTENT_ALL & ~contents };
}

static void
free_reader (gpointer reader)
{
  if (reader)
    kvs_reader_free (reader);
}

static GPtrArray *
open_guests (const GArray *files, const KvsReader *host, const KvsLoadOptions *options, KvsJob *job,
             GError **error)
{
  g_autoptr (GPtrArray) readers = g_ptr_array_new_with_free_func (free_reader);

  for (guint i = 0; files && i < files->len; i++)
    {
      const KvsGuestFile *file = &g_array_index (files, KvsGuestFile, i);
      KvsReader *reader = kvs_open_for_load (file->path, NULL, options, job, error);

      if (!reader)
        return NULL;
      g_ptr_array_add (readers, reader);
      if (!kvs_guest_link_check (file, reader, host, error))
        {
          kvs_prefix_error_with_path (error, file->path);
          return NULL;
        }
    }
  return g_steal_pointer (&readers);
}

KvsWorkspace *
kvs_workspace_load (const char *path, const GArray *guests, const KvsLoadOptions *options,
                    KvsJob *job, GError **error)
{
  KvsLoadOptions host_options = *options, guest_options = make_guest_options (options);
  g_autoptr (KvsReader) reader = kvs_open_for_load (path, NULL, options, job, error);
  g_autoptr (GPtrArray) readers =
      reader ? open_guests (guests, reader, &guest_options, job, error) : NULL;
  g_autoptr (KvsWorkspace) workspace = NULL;
  g_autoptr (KvsTrace) host = NULL;

  if (!readers)
    return NULL;
  if (readers->len > 0)
    host_options.left_out &= ~KVS_CONTENT_KIND (KVS_KIND_EXITS);
  host = kvs_read_to_end (path, g_steal_pointer (&reader), &host_options, job, error);
  if (!host || (readers->len > 0 && !kvs_trace_require_kind (host, KVS_KIND_EXITS, error)))
    return NULL;
  workspace = kvs_workspace_new (host);
  guest_options.guest_arch = kvs_trace_get_info (host)->arch;
  for (guint i = 0; i < readers->len; i++)
    {
      const KvsGuestFile *file = &g_array_index (guests, KvsGuestFile, i);

      if (!add_guest (workspace, file, g_steal_pointer (&readers->pdata[i]), &guest_options, job,
                      error))
        {
          kvs_prefix_error_with_path (error, file->path);
          return NULL;
        }
    }
  return g_steal_pointer (&workspace);
}

/* Anything but a plain trace.dat would be read whole on opening. */
static KvsReader *
open_trace_dat (const char *path)
{
  FILE *file = g_file_test (path, G_FILE_TEST_IS_REGULAR) ? g_fopen (path, "rbe") : NULL;
  char magic[KVS_TRACING_MAGIC_SIZE] = "";
  KvsReader *reader = NULL;

  if (!file)
    return NULL;
  if (fread (magic, sizeof magic, 1, file) == 1 &&
      memcmp (magic, KVS_TRACING_MAGIC, sizeof magic) == 0)
    reader = kvs_reader_open (path, &(KvsOpenOptions){ 0 }, NULL, NULL);
  fclose (file);
  return reader;
}

gboolean
kvs_is_guest_file (const char *path)
{
  g_autoptr (KvsReader) reader = open_trace_dat (path);

  return reader && kvs_reader_get_recording (reader)->host.is_synchronised;
}

GStrv
kvs_workspace_find_guests (const KvsWorkspace *workspace)
{
  const KvsTrace *host = kvs_workspace_get_trace (workspace, 0);
  const GArray *guests = kvs_trace_get_recording (host)->guests;
  g_autoptr (GHashTable) wanted = g_hash_table_new (g_int64_hash, g_int64_equal);
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  g_autofree char *folder = g_path_get_dirname (kvs_trace_get_path (host));
  g_autoptr (GDir) dir = NULL;
  const char *name;

  for (guint i = 0; i < guests->len; i++)
    if (g_array_index (guests, KvsGuest, i).trace_id != 0)
      g_hash_table_add (wanted, &g_array_index (guests, KvsGuest, i).trace_id);
  for (guint i = 1; i < kvs_workspace_count_traces (workspace); i++)
    g_hash_table_remove (
        wanted, &kvs_trace_get_recording (kvs_workspace_get_trace (workspace, i))->trace_id);
  dir = g_hash_table_size (wanted) > 0 ? g_dir_open (folder, 0, NULL) : NULL;
  for (guint i = 0; dir && g_hash_table_size (wanted) > 0 && i < MAX_NEIGHBOURS &&
                    (name = g_dir_read_name (dir));
       i++)
    {
      g_autofree char *path =
          g_str_equal (folder, ".") ? g_strdup (name) : g_build_filename (folder, name, NULL);
      g_autoptr (KvsReader) reader = open_trace_dat (path);

      if (reader && g_hash_table_remove (wanted, &kvs_reader_get_recording (reader)->trace_id))
        g_strv_builder_add (paths, path);
    }
  return g_strv_builder_end (paths);
}
