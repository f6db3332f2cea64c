#include "base/out-of-memory.h"
#include "helper/modes.h"

#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

static const struct
{
  const char *name;
  int (*serve) (const char *const *arguments);
} modes[] = {
  { .name = "formats", .serve = kvs_serve_formats },
  { .name = "libtracecmd", .serve = kvs_serve_libtracecmd },
  { .name = "match", .serve = kvs_serve_matching },
  { .name = "print", .serve = kvs_serve_printing },
};

int
main (int argc, char **argv)
{
  /* A crash here is an expected answer to damaged input, not something to keep. */
  setrlimit (RLIMIT_CORE, &(struct rlimit){ .rlim_cur = 0, .rlim_max = 0 });
  /* Ctrl+C in a pager reaches the whole group. We end when the socket closes. */
  signal (SIGINT, SIG_IGN);
  kvs_install_out_of_memory_handler ();

  for (guint i = 0; argc > 1 && i < G_N_ELEMENTS (modes); i++)
    if (g_str_equal (argv[1], modes[i].name))
      /* The libraries' own clean-up is where they crash most. */
      _exit (modes[i].serve ((const char *const *) argv + 2));

  fputs ("kvmscope-helper is started by kvmscope and kvmscope-cli.\n", stderr);
  return 2;
}
