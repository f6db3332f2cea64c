/* libFuzzer's entry points. KVS_FUZZ_TARGET names the target. */

#include "fuzz/targets.h"

#include <signal.h>
#include <stdlib.h>

int LLVMFuzzerInitialize (int *argc, char ***argv);
int LLVMFuzzerTestOneInput (const guint8 *data, size_t size);

static const KvsFuzzTarget *target;

/* GLib ends a fatal message with SIGTRAP, but libFuzzer saves the input only for other signals. */
static void
abort_on_trap (int signal_number)
{
  abort ();
}

int
LLVMFuzzerInitialize (int *argc, char ***argv)
{
  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  sigaction (SIGTRAP, &(struct sigaction){ .sa_handler = abort_on_trap }, NULL);
  for (target = kvs_fuzz_targets; target->name; target++)
    if (g_strcmp0 (target->name, g_getenv ("KVS_FUZZ_TARGET")) == 0)
      return 0;
  g_printerr ("Set KVS_FUZZ_TARGET to one of:\n");
  for (target = kvs_fuzz_targets; target->name; target++)
    g_printerr ("  %s\n", target->name);
  exit (2);
}

int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  g_autoptr (GBytes) input = g_bytes_new_static (data, size);

  target->run (input);
  return 0;
}
