/* Prints where its variables and functions are, and then its maps. */

#include <stdio.h>

#define LINE __attribute__ ((aligned (64)))

LINE long counters[8] = { 1 };
LINE struct
{
  int lock;
  long length;
} queue;
LINE long limit __asm__("_ZN6config5limitE");
/* So long that its end lies beyond the pages that the file backs. */
LINE long table[4096];

static void
count_request (int worker)
{
  counters[worker]++;
}

static void
push_job (void)
{
  queue.length += __atomic_exchange_n (&queue.lock, 1, __ATOMIC_ACQUIRE);
}

int
main (void)
{
  FILE *maps = fopen ("/proc/self/maps", "r");

  if (!maps)
    return 1;
  printf ("%p %p %p %p %p %p\n", (void *) counters, (void *) &queue, (void *) &limit,
          (void *) table, (void *) count_request, (void *) push_job);
  for (int c; (c = getc (maps)) != EOF;)
    putchar (c);
  return fclose (maps) != 0;
}
