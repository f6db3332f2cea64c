/* Loads a trace.dat as KernelShark does, without its window. */
#include <libkshark.h>
#include <stdio.h>
#include <stdlib.h>

int
main (int argc, char **argv)
{
  struct kshark_context *context = NULL;
  struct kshark_entry **entries = NULL;
  if (argc != 2 || !kshark_instance (&context))
    {
      fputs ("Usage: bench-kshark FILE\n", stderr);
      return 2;
    }
  int stream = kshark_open (context, argv[1]);
  ssize_t count = stream < 0 ? -1 : kshark_load_entries (context, stream, &entries);
  if (count < 0)
    {
      fprintf (stderr, "KernelShark cannot load %s\n", argv[1]);
      return EXIT_FAILURE;
    }
  /* Nothing is freed, as that would count against KernelShark's time. */
  printf ("events %zd\n", count);
  return EXIT_SUCCESS;
}
