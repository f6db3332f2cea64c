#include "config.h"

#include "base/out-of-memory.h"
#include "base/paths.h"
#include "base/text.h"
#include "cli/cli.h"

#include <glib/gi18n.h>
#include <stdio.h>

#define MAX_TYPOS 2
#define MAX_NAME_LENGTH 16

#define COMMAND_ADDRESS(name) &kvs_command_##name,

/* In the order of --help. */
/* clang-format off */
static const KvsCommand *const commands[] = {
  &kvs_command_report,
  &kvs_command_info,
  &kvs_command_vcpus,
  &kvs_command_exits,
  &kvs_command_histogram,
  &kvs_command_preemptors,
  &kvs_command_ipis,
  &kvs_command_timers,
  &kvs_command_tasks,
  &kvs_command_compare,
  KVS_FOR_EACH_ANALYSIS (COMMAND_ADDRESS)
  &kvs_command_export,
  &kvs_command_record,
  &kvs_command_top,
};
/* clang-format on */

static void
print_usage (FILE *stream)
{
  fprintf (
      stream, "%s\n\n%s\n\n%s\n", _ ("Usage: kvmscope-cli COMMAND [FILE] [OPTION…]"),
      _ ("Shows where the time of KVM’s vCPUs went, from a trace.dat, a perf.data or their text."),
      _ ("Commands:"));
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    fprintf (stream, "  %-12s%s\n", commands[i]->name, _ (commands[i]->summary));
  fprintf (stream, "\n%s\n",
           _ ("“kvmscope-cli COMMAND --help” lists a command’s options, and --version gives the "
              "version."));
}

/* The edit distance between the two, or 0 if one begins with the other. */
static guint
count_typos (const char *word, const char *name)
{
  guint distances[MAX_NAME_LENGTH + 1] = { 0 };
  guint length = MIN (strlen (name), MAX_NAME_LENGTH);

  if (*word && (g_str_has_prefix (word, name) || g_str_has_prefix (name, word)))
    return 0;
  for (guint i = 0; i <= length; i++)
    distances[i] = i;
  for (; *word; word++)
    {
      guint diagonal = distances[0]++;

      for (guint i = 1; i <= length; i++)
        {
          guint replaced = diagonal + (g_ascii_tolower (*word) != name[i - 1]);

          diagonal = distances[i];
          distances[i] = MIN (replaced, MIN (distances[i], distances[i - 1]) + 1);
        }
    }
  return distances[length];
}

static int
refuse_command (const char *word)
{
  g_autofree char *shown = kvs_text_for_display (word);
  const char *nearest = g_file_test (word, G_FILE_TEST_EXISTS) ? kvs_command_report.name : NULL;
  guint fewest = MAX_TYPOS + 1;

  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      guint typos = count_typos (word, commands[i]->name);

      if (typos < fewest)
        {
          fewest = typos;
          nearest = commands[i]->name;
        }
    }
  fputs ("kvmscope-cli: ", stderr);
  if (nearest)
    fprintf (stderr, _ ("Unknown command “%s”. Did you mean “%s”?\n"), shown, nearest);
  else
    fprintf (stderr, _ ("Unknown command “%s”. “kvmscope-cli --help” lists them.\n"), shown);
  return KVS_STATUS_USAGE;
}

int
main (int argc, char **argv)
{
  static const char *const help_words[] = { "--help", "-h", "help", NULL };

  kvs_init_locale ();
  kvs_install_out_of_memory_handler ();
  if (argc < 2)
    {
      print_usage (stderr);
      return KVS_STATUS_USAGE;
    }
  if (g_strv_contains (help_words, argv[1]))
    {
      print_usage (stdout);
      return KVS_STATUS_DONE;
    }
  if (g_str_equal (argv[1], "--version"))
    {
      puts ("kvmscope-cli " KVS_VERSION);
      return KVS_STATUS_DONE;
    }
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_str_equal (argv[1], commands[i]->name))
      return kvs_cli_run (commands[i], argc - 2, argv + 2);
  return refuse_command (argv[1]);
}
