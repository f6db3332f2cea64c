#include "base/spill.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/out-of-memory.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <stdatomic.h>

/* The rest of the limit is for what cannot move: indexes, totals and the work of a query. */
#define BULK_SHARE(limit) ((limit) / 2)
#define CACHE_SHARE(limit) ((limit) / 8)
/* Only whole blocks of a file can be given back. */
#define FILE_BLOCK_SIZE 4096

struct _KvsSpilled
{
  guint64 offset;
  gsize size;
  /* The lock guards these. */
  gpointer copy;
  guint n_pins;
  GList unpinned_link;
};

static _Atomic gsize bulk_size;

static GMutex lock;
static int file = -1;
static guint64 file_size;
static GError *_Atomic failure;
static gsize cache_size;
static GQueue unpinned; /* Those with a copy that nobody uses, the stalest first. */

gpointer
kvs_bulk_alloc (gsize size)
{
  gpointer memory = g_try_malloc (size);

  if (memory)
    bulk_size += size;
  return memory;
}

void
kvs_bulk_free (gpointer memory, gsize size)
{
  if (memory)
    bulk_size -= size;
  g_free (memory);
}

static int
open_in (const char *folder)
{
  g_autofree char *path = g_build_filename (folder, "kvmscope-XXXXXX", NULL);
  const int fd = g_mkstemp_full (path, O_RDWR | O_CLOEXEC, 0600);

  if (fd >= 0)
    g_unlink (path);
  return fd;
}

int
kvs_open_unlinked_file (GError **error)
{
  /* /tmp is often memory, and traces are large. */
  int fd = g_getenv ("TMPDIR") ? -1 : open_in ("/var/tmp");

  if (fd < 0)
    fd = open_in (g_get_tmp_dir ());
  if (fd < 0)
    kvs_set_error (error, KVS_ERROR_FAILED,
                   _ ("Cannot make a temporary file in %s: %s. Set TMPDIR to another folder."),
                   g_get_tmp_dir (), g_strerror (errno));
  return fd;
}

gboolean
kvs_fail_to_write_temporary (GError **error, int write_errno)
{
  return kvs_fail (error, KVS_ERROR_FAILED,
                   _ ("Cannot write a temporary file: %s. Set TMPDIR to a folder with more room."),
                   g_strerror (write_errno));
}

static gsize
round_to_blocks (gsize size)
{
  return (size + FILE_BLOCK_SIZE - 1) / FILE_BLOCK_SIZE * FILE_BLOCK_SIZE;
}

static gboolean
find_place (KvsSpilled *spilled, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (file < 0)
    file = kvs_open_unlinked_file (error);
  spilled->offset = file_size;
  file_size += round_to_blocks (spilled->size);
  return file >= 0;
}

static gboolean
write_out (const KvsSpilled *spilled, const char *bytes, GError **error)
{
  for (gsize done = 0; done < spilled->size;)
    {
      const gssize written =
          pwrite (file, bytes + done, spilled->size - done, (off_t) (spilled->offset + done));

      if (written < 0 && errno != EINTR)
        return kvs_fail_to_write_temporary (error, errno);
      done += MAX (written, 0);
    }
  return TRUE;
}

KvsSpilled *
kvs_spill_if_needed (gpointer memory, gsize size)
{
  g_autoptr (GError) error = NULL;
  KvsSpilled *spilled;

  if (bulk_size <= BULK_SHARE (kvs_get_memory_limit ()))
    return NULL;
  spilled = g_new (KvsSpilled, 1);
  *spilled = (KvsSpilled){ .size = size, .unpinned_link.data = spilled };
  if (find_place (spilled, &error) && write_out (spilled, memory, &error))
    {
      kvs_bulk_free (memory, size);
      return spilled;
    }
  kvs_spilled_free (spilled);
  error = atomic_exchange (&failure, error);
  return NULL;
}

gboolean
kvs_spill_check (GError **error)
{
  GError *found = failure ? atomic_exchange (&failure, NULL) : NULL;

  if (found)
    g_propagate_error (error, found);
  return !found;
}

/* The caller holds the lock. */
static void
drop_copy (KvsSpilled *spilled)
{
  g_queue_unlink (&unpinned, &spilled->unpinned_link);
  g_clear_pointer (&spilled->copy, g_free);
  cache_size -= spilled->size;
}

void
kvs_spilled_free (KvsSpilled *spilled)
{
  g_mutex_lock (&lock);
  g_assert (spilled->n_pins == 0);
  if (spilled->copy)
    drop_copy (spilled);
  g_mutex_unlock (&lock);
  /* A file system without holes keeps the space until the process ends. */
  (void) fallocate (file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t) spilled->offset,
                    (off_t) round_to_blocks (spilled->size));
  g_free (spilled);
}

void
kvs_spilled_read (const KvsSpilled *spilled, gsize offset, gpointer buffer, gsize size)
{
  for (gsize done = 0; done < size;)
    {
      const gssize got = pread (file, (char *) buffer + done, size - done,
                                (off_t) (spilled->offset + offset + done));

      if (got == 0 || (got < 0 && errno != EINTR))
        kvs_exit_with_message (g_strdup_printf (_ ("Cannot read a temporary file: %s."),
                                                g_strerror (got == 0 ? EIO : errno)));
      done += MAX (got, 0);
    }
}

gconstpointer
kvs_spilled_pin (KvsSpilled *spilled)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  g_autofree gpointer copy = NULL;

  if (spilled->n_pins++ == 0 && spilled->copy)
    g_queue_unlink (&unpinned, &spilled->unpinned_link);
  if (spilled->copy)
    return spilled->copy;
  while (unpinned.head && cache_size + spilled->size > CACHE_SHARE (kvs_get_memory_limit ()))
    drop_copy (unpinned.head->data);

  /* Other threads go on while this one waits for the disk. */
  g_mutex_unlock (&lock);
  copy = g_malloc (spilled->size);
  kvs_spilled_read (spilled, 0, copy, spilled->size);
  g_mutex_lock (&lock);
  if (!spilled->copy)
    {
      spilled->copy = g_steal_pointer (&copy);
      cache_size += spilled->size;
    }
  return spilled->copy;
}

void
kvs_spilled_unpin (KvsSpilled *spilled)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (--spilled->n_pins == 0)
    g_queue_push_tail_link (&unpinned, &spilled->unpinned_link);
}
