/* The names and the help of the shared options. */

#include "config.h"

#include "options/entries.h"

#include <glib/gi18n.h>

typedef struct
{
  const char *name;
  char short_name;
  KvsOptionGroups group;
  GOptionArg type;
  gsize offset; /* Of its member of KvsOptionText. */
  const char *description;
  const char *placeholder;
} Entry;

/* Values are parsed as file names, because GLib leaves the bytes of those alone in any locale. */
#define VALUE(member) .type = G_OPTION_ARG_FILENAME, .offset = offsetof (KvsOptionText, member)
#define VALUES(member)                                                                             \
  .type = G_OPTION_ARG_FILENAME_ARRAY, .offset = offsetof (KvsOptionText, member)
#define FLAG(member) .type = G_OPTION_ARG_NONE, .offset = offsetof (KvsOptionText, member)

static const Entry entries[] = {
  { .name = "event",
    .group = KVS_OPTIONS_REPORT,
    VALUE (event),
    .description = N_ ("The report: vmexit (default), mmio, ioport, msr, hcall, resume, interrupt, "
                       "irq, guest-irq or handled"),
    .placeholder = N_ ("NAME") },
  { .name = "pair",
    .group = KVS_OPTIONS_REPORT,
    VALUES (pairs),
    .description = N_ ("Time two events of your own choice"),
    .placeholder = N_ ("BEGIN:END[:FIELD]") },
  { .name = "vcpu",
    .group = KVS_OPTIONS_SCOPE,
    VALUES (vcpus),
    .description = N_ ("Only these vCPUs, such as 0,2-5"),
    .placeholder = N_ ("LIST") },
  { .name = "tid",
    .group = KVS_OPTIONS_SCOPE,
    VALUES (tids),
    .description = N_ ("Only these threads"),
    .placeholder = N_ ("LIST") },
  { .name = "pid",
    .short_name = 'p',
    .group = KVS_OPTIONS_SCOPE,
    VALUES (pids),
    .description = N_ ("Only these processes"),
    .placeholder = N_ ("LIST") },
  { .name = "cpu",
    .group = KVS_OPTIONS_SCOPE,
    VALUES (cpus),
    .description = N_ ("Only these host CPUs"),
    .placeholder = N_ ("LIST") },
  { .name = "from",
    .group = KVS_OPTIONS_SCOPE,
    VALUE (from),
    .description = N_ ("Only what starts at or after this time"),
    .placeholder = N_ ("SECONDS") },
  { .name = "to",
    .group = KVS_OPTIONS_SCOPE,
    VALUE (to),
    .description = N_ ("Only what starts before this time"),
    .placeholder = N_ ("SECONDS") },
  { .name = "no-idle",
    .group = KVS_OPTIONS_SCOPE,
    FLAG (no_idle),
    .description = N_ ("Leave out the exits of an idle guest") },
  { .name = "no-doubtful",
    .group = KVS_OPTIONS_EXITS,
    FLAG (no_doubtful),
    .description = N_ ("Leave out the exits that may cross missing events") },
  { .name = "reason",
    .group = KVS_OPTIONS_EXITS,
    VALUE (reason),
    .description = N_ ("Only this exit reason"),
    .placeholder = N_ ("NAME") },
  { .name = "detail",
    .group = KVS_OPTIONS_EXITS,
    VALUE (detail),
    .description = N_ ("Only this port, address, MSR or hypercall"),
    .placeholder = N_ ("NAME") },
  { .name = "device",
    .group = KVS_OPTIONS_EXITS,
    VALUE (device),
    .description = N_ ("Only this device"),
    .placeholder = N_ ("NAME") },
  { .name = "ending",
    .group = KVS_OPTIONS_EXITS,
    VALUE (ending),
    .description = N_ ("Only exits with this ending: any, fatal, or a name"),
    .placeholder = N_ ("NAME") },
  { .name = "guest-task",
    .group = KVS_OPTIONS_EXITS,
    VALUE (guest_task),
    .description = N_ ("Only while the guest ran the task of this name or thread id"),
    .placeholder = N_ ("TASK") },
  { .name = "level",
    .group = KVS_OPTIONS_EXITS,
    VALUE (level),
    .description = N_ ("Only this level: L1, L2, L2-handled or L2-reflected"),
    .placeholder = N_ ("LEVEL") },
  { .name = "match",
    .group = KVS_OPTIONS_EXITS,
    VALUE (match),
    .description = N_ ("Only reasons, details, devices and endings whose name contains this"),
    .placeholder = N_ ("TEXT") },
  { .name = "pc",
    .group = KVS_OPTIONS_EXITS,
    VALUE (pc),
    .description = N_ ("Only this guest address"),
    .placeholder = N_ ("ADDRESS") },
  { .name = "min-duration",
    .group = KVS_OPTIONS_EXITS,
    VALUE (min_duration),
    .description = N_ ("Only what lasts at least this long, such as 50us"),
    .placeholder = N_ ("TIME") },
  { .name = "max-duration",
    .group = KVS_OPTIONS_EXITS,
    VALUE (max_duration),
    .description = N_ ("Only what lasts at most this long"),
    .placeholder = N_ ("TIME") },
  { .name = "names",
    .group = KVS_OPTIONS_EXITS,
    VALUES (range_files),
    .description = N_ ("Name devices from a guest’s /proc/iomem, ioports or interrupts"),
    .placeholder = N_ ("FILE") },
  { .name = "guest-symbols",
    .group = KVS_OPTIONS_EXITS,
    VALUE (symbol_file),
    .description = N_ ("Name guest addresses from its kallsyms or System.map"),
    .placeholder = N_ ("FILE") },
  { .name = "guest",
    .group = KVS_OPTIONS_READING,
    VALUES (guests),
    .description = N_ ("A guest’s own trace of the same run"),
    .placeholder = N_ ("FILE") },
  { .name = "guest-offset",
    .group = KVS_OPTIONS_READING,
    VALUES (guest_offsets),
    .description = N_ ("What to add to that guest’s times, where the files do not say"),
    .placeholder = N_ ("SECONDS") },
  { .name = "guest-tids",
    .group = KVS_OPTIONS_READING,
    VALUES (guest_tids),
    .description = N_ ("The host’s thread for each of its CPUs, where the files do not say"),
    .placeholder = N_ ("LIST") },
  { .name = "tsc-khz",
    .group = KVS_OPTIONS_READING,
    VALUE (tsc_khz),
    .description = N_ ("The frequency of a clock that counts cycles"),
    .placeholder = N_ ("KHZ") },
  { .name = "memory-limit",
    .group = KVS_OPTIONS_READING,
    VALUE (memory_limit),
    .description = N_ ("Keep a large trace in a temporary file, to stay near this size"),
    .placeholder = N_ ("SIZE") },
  { .name = "reader",
    .group = KVS_OPTIONS_READING,
    VALUE (reader),
    .description = N_ ("How to read a trace.dat: direct (default) or libtracecmd"),
    .placeholder = N_ ("NAME") },
};

void
kvs_options_add_entries (KvsOptions *options, KvsOptionGroups groups, GOptionContext *context)
{
  for (const Entry *entry = entries; entry < entries + G_N_ELEMENTS (entries); entry++)
    {
      const GOptionEntry list[] = {
        { .long_name = entry->name,
          .short_name = entry->short_name,
          .arg = entry->type,
          .arg_data = G_STRUCT_MEMBER_P (&options->text, entry->offset),
          .description = entry->description,
          .arg_description = entry->placeholder },
        G_OPTION_ENTRY_NULL,
      };

      if (entry->group & groups)
        g_option_context_add_main_entries (context, list, GETTEXT_PACKAGE);
    }
}

void
kvs_option_text_clear (KvsOptionText *text)
{
  for (const Entry *entry = entries; entry < entries + G_N_ELEMENTS (entries); entry++)
    if (entry->type == G_OPTION_ARG_FILENAME)
      g_free (G_STRUCT_MEMBER (char *, text, entry->offset));
    else if (entry->type == G_OPTION_ARG_FILENAME_ARRAY)
      g_strfreev (G_STRUCT_MEMBER (GStrv, text, entry->offset));
}
