#include "record/tsc-watch.h"

#include <stdlib.h>

#define READ_INTERVAL_MS 500

typedef struct
{
  gint32 pid;
  guint n_vcpus;
  GHashTable *offsets; /* vCPU id → KvsTscOffset */
} Vm;

struct _KvsTscWatch
{
  const KvsHost *host;
  char *folder;
  GHashTable *vms; /* the name of its folder → Vm */
  guint timer;
};

static void
vm_free (gpointer data)
{
  Vm *vm = data;

  g_hash_table_unref (vm->offsets);
  g_free (vm);
}

/* The kernel prints some of these numbers with a sign and some without. */
static gboolean
read_number (const char *vcpu, const char *name, guint64 *number)
{
  g_autofree char *path = g_build_filename (vcpu, name, NULL);
  g_autofree char *text = NULL;
  char *end;

  if (!g_file_get_contents (path, &text, NULL, NULL))
    return FALSE;
  *number = g_ascii_strtoull (text, &end, 10);
  return end > text;
}

/* While a nested guest runs, the files show its offset, and not that of the VM. */
static gboolean
read_own_offset (const char *vcpu, guint64 *offset)
{
  guint64 before = 0, after = 0;

  read_number (vcpu, "guest_mode", &before);
  if (!read_number (vcpu, "tsc-offset", offset))
    return FALSE;
  read_number (vcpu, "guest_mode", &after);
  return !before && !after;
}

static void
read_vcpu (Vm *vm, const char *vcpu, gint32 id)
{
  guint64 offset, again, ratio, bits;

  /* A CPU that cannot scale has neither file. */
  if (!read_number (vcpu, "tsc-scaling-ratio", &ratio) ||
      !read_number (vcpu, "tsc-scaling-ratio-frac-bits", &bits))
    {
      ratio = 1;
      bits = 0;
    }
  /* A nested guest can come and go between two looks at guest_mode, but hardly twice. */
  if (read_own_offset (vcpu, &offset) && read_own_offset (vcpu, &again) && offset == again &&
      ratio > 0)
    {
      const KvsTscOffset tsc = {
        .pid = vm->pid, .vcpu = id, .offset = (gint64) offset, .ratio = ratio, .fraction_bits = bits
      };

      g_hash_table_insert (vm->offsets, GINT_TO_POINTER (id), g_memdup2 (&tsc, sizeof tsc));
    }
}

/* @name is the id of the thread that made the VM, a dash and a file descriptor. */
static void
read_vm (KvsTscWatch *watch, const char *name)
{
  g_autofree char *path = g_build_filename (watch->folder, name, NULL);
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  Vm *vm = g_hash_table_lookup (watch->vms, name);
  const char *entry;
  guint n_vcpus = 0;

  if (!vm)
    {
      vm = g_new (Vm, 1);
      *vm = (Vm){ .pid = kvs_host_get_process (watch->host, (gint32) strtol (name, NULL, 10)),
                  .offsets = g_hash_table_new_full (NULL, NULL, NULL, g_free) };
      g_hash_table_insert (watch->vms, g_strdup (name), vm);
    }
  while (folder && (entry = g_dir_read_name (folder)))
    {
      g_autofree char *vcpu = g_build_filename (path, entry, NULL);
      guint64 id;

      if (!g_str_has_prefix (entry, "vcpu") ||
          !g_ascii_string_to_unsigned (entry + strlen ("vcpu"), 10, 0, G_MAXINT32, &id, NULL))
        continue;
      n_vcpus++;
      read_vcpu (vm, vcpu, (gint32) id);
    }
  vm->n_vcpus = MAX (vm->n_vcpus, n_vcpus);
}

void
kvs_tsc_watch_read (KvsTscWatch *watch)
{
  g_autoptr (GDir) folder = g_dir_open (watch->folder, 0, NULL);
  const char *name;

  while (folder && (name = g_dir_read_name (folder)))
    if (g_ascii_isdigit (*name))
      read_vm (watch, name);
}

static gboolean
on_timer (gpointer watch)
{
  kvs_tsc_watch_read (watch);
  return G_SOURCE_CONTINUE;
}

KvsTscWatch *
kvs_tsc_watch_new (const KvsHost *host)
{
  g_autofree char *path = g_build_filename (host->sys, "kernel", "debug", "kvm", NULL);
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  KvsTscWatch *watch;

  if (!folder || !kvs_host_has_kernel_ids (host))
    return NULL;
  watch = g_new (KvsTscWatch, 1);
  *watch = (KvsTscWatch){ .host = host,
                          .folder = g_steal_pointer (&path),
                          .vms = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, vm_free),
                          .timer = g_timeout_add (READ_INTERVAL_MS, on_timer, watch) };
  kvs_tsc_watch_read (watch);
  return watch;
}

void
kvs_tsc_watch_free (KvsTscWatch *watch)
{
  g_source_remove (watch->timer);
  g_hash_table_unref (watch->vms);
  g_free (watch->folder);
  g_free (watch);
}

/* A reader numbers a guest's CPUs by counting its offsets, and tells VMs apart by their process. */
static gboolean
is_unambiguous (const Vm *vm, const GList *all)
{
  for (; all; all = all->next)
    {
      const Vm *other = all->data;

      if (other != vm && other->pid == vm->pid && other->n_vcpus > 0)
        return FALSE;
    }
  return g_hash_table_size (vm->offsets) == vm->n_vcpus;
}

void
kvs_tsc_watch_describe (const KvsTscWatch *watch, KvsRecording *recording)
{
  g_autoptr (GList) vms = g_hash_table_get_values (watch->vms);

  for (const GList *each = vms; each; each = each->next)
    {
      const Vm *vm = each->data;
      GHashTableIter iter;
      gpointer tsc;

      if (!g_hash_table_contains (recording->process_names, GINT_TO_POINTER (vm->pid)) ||
          !is_unambiguous (vm, vms))
        continue;
      for (g_hash_table_iter_init (&iter, vm->offsets); g_hash_table_iter_next (&iter, NULL, &tsc);)
        kvs_recording_set_tsc_offset (recording, *(const KvsTscOffset *) tsc);
    }
}
