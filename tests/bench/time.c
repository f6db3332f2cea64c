/* Runs a command and writes its wall time and peak memory to a file. A child's peak starts from
 * that of its parent, so the parent has to be this small. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double
seconds (void)
{
  struct timespec now;
  clock_gettime (CLOCK_MONOTONIC, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

int
main (int argc, char **argv)
{
  if (argc < 3)
    {
      fputs ("Usage: bench-time RESULT COMMAND...\n", stderr);
      return 2;
    }
  double start = seconds ();
  pid_t child = fork ();
  if (child == 0)
    {
      execvp (argv[2], argv + 2);
      perror (argv[2]);
      _exit (127);
    }
  int status = 0;
  struct rusage usage;
  if (child < 0 || wait4 (child, &status, 0, &usage) < 0)
    {
      perror (argv[2]);
      return EXIT_FAILURE;
    }
  double elapsed = seconds () - start;
  FILE *result = fopen (argv[1], "w");
  if (!result)
    {
      perror (argv[1]);
      return EXIT_FAILURE;
    }
  fprintf (result, "seconds %.6f\nbytes %lld\n", elapsed, usage.ru_maxrss * 1024LL);
  fclose (result);
  return WIFEXITED (status) ? WEXITSTATUS (status) : 128 + WTERMSIG (status);
}
