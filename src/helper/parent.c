#include "helper/parent.h"

#include "input/helper.h"

#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

void
kvs_parent_send (KvsPrintMessage kind, guint32 number, const void *data, gsize size)
{
  GVariant *bytes =
      g_variant_new_from_data (G_VARIANT_TYPE_BYTESTRING, data, size, TRUE, NULL, NULL);

  if (!kvs_message_send (KVS_HELPER_SOCKET_FD, g_variant_new ("(uu@ay)", kind, number, bytes)))
    _exit (EXIT_FAILURE);
}

GVariant *
kvs_parent_receive (void)
{
  return kvs_message_receive (KVS_HELPER_SOCKET_FD, KVS_PRINT_TO_CHILD, -1, NULL);
}

GString *
kvs_parent_request (KvsPrintMessage question, guint32 number)
{
  g_autoptr (GVariant) answer = NULL;

  kvs_parent_send (question, number, "", 0);
  answer = kvs_parent_receive ();
  if (!answer)
    _exit (EXIT_FAILURE);
  return g_string_new_len (g_variant_get_data (answer), (gssize) g_variant_get_size (answer));
}

void
kvs_parent_set_position (guint32 position)
{
  static volatile guint32 *shared;

  if (!shared)
    shared = mmap (NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, KVS_HELPER_FILE_FD, 0);
  if (shared == MAP_FAILED)
    _exit (EXIT_FAILURE);
  *shared = position;
}

static gpointer
await_hangup (gpointer unused)
{
  while (poll (&(struct pollfd){ .fd = KVS_HELPER_SOCKET_FD }, 1, -1) <= 0)
    continue;
  _exit (EXIT_FAILURE);
}

void
kvs_parent_watch (void)
{
  g_thread_unref (g_thread_new ("watch", await_hangup, NULL));
}
