/* Parses event formats with libtraceevent. */

#include "helper/formats.h"

#include "helper/modes.h"
#include "input/helper.h"
#include "input/protocol.h"

#include <fcntl.h>
#include <unistd.h>

#define MAX_DEPTH 64

void
kvs_silence_libraries (void)
{
  int nowhere = open ("/dev/null", O_WRONLY | O_CLOEXEC);

  tep_set_loglevel (TEP_LOG_NONE);
  if (nowhere >= 0)
    dup2 (nowhere, STDERR_FILENO);
}

/* The first field in an expression such as "REC->exit_reason & 0xffff". */
static const char *
find_field (const struct tep_print_arg *arg, guint depth)
{
  const char *name;

  if (!arg || depth > MAX_DEPTH)
    return NULL;
  if (arg->type == TEP_PRINT_FIELD)
    return arg->field.name;
  if (arg->type == TEP_PRINT_TYPE)
    return find_field (arg->typecast.item, depth + 1);
  if (arg->type != TEP_PRINT_OP)
    return NULL;
  name = find_field (arg->op.left, depth + 1);
  return name ? name : find_field (arg->op.right, depth + 1);
}

static void
add_table (GVariantBuilder *tables, const struct tep_print_arg *subject, gboolean is_flags,
           const struct tep_print_flag_sym *symbol)
{
  const char *field = find_field (subject, 0);
  GVariantBuilder symbols;

  if (!field)
    return;
  g_variant_builder_init (&symbols, G_VARIANT_TYPE ("a(tay)"));
  for (; symbol; symbol = symbol->next)
    {
      char *end = symbol->value;
      guint64 value = symbol->value ? g_ascii_strtoull (symbol->value, &end, 0) : 0;

      /* An enum that the kernel left unresolved has no number. */
      if (end != symbol->value && symbol->str)
        g_variant_builder_add (&symbols, "(t^ay)", value, symbol->str);
    }
  g_variant_builder_add (tables, "(^ayba(tay))", field, is_flags, &symbols);
}

static void
find_tables (GVariantBuilder *tables, const struct tep_print_arg *arg, guint depth)
{
  if (!arg || depth > MAX_DEPTH)
    return;
  if (arg->type == TEP_PRINT_SYMBOL)
    add_table (tables, arg->symbol.field, FALSE, arg->symbol.symbols);
  else if (arg->type == TEP_PRINT_FLAGS)
    add_table (tables, arg->flags.field, TRUE, arg->flags.flags);
  else if (arg->type == TEP_PRINT_TYPE)
    find_tables (tables, arg->typecast.item, depth + 1);
  else if (arg->type == TEP_PRINT_OP)
    {
      find_tables (tables, arg->op.left, depth + 1);
      find_tables (tables, arg->op.right, depth + 1);
    }
}

GVariant *
kvs_describe_layout (const struct tep_event *event)
{
  GVariantBuilder fields, tables;

  g_variant_builder_init (&fields, G_VARIANT_TYPE ("a(ayuubb)"));
  for (const struct tep_format_field *field = event->format.fields; field; field = field->next)
    {
      gboolean is_number =
          !(field->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC)) &&
          (field->size == 1 || field->size == 2 || field->size == 4 || field->size == 8);

      if (field->name && field->offset >= 0 && field->size >= 0)
        g_variant_builder_add (&fields, "(^ayuubb)", field->name, field->offset, field->size,
                               (field->flags & TEP_FIELD_IS_SIGNED) != 0, is_number);
    }
  g_variant_builder_init (&tables, G_VARIANT_TYPE ("a(ayba(tay))"));
  for (const struct tep_print_arg *arg = event->print_fmt.args; arg; arg = arg->next)
    find_tables (&tables, arg, 0);
  return g_variant_new (KVS_LAYOUT_TYPE, &fields, &tables);
}

static gboolean
answer (GVariant *text, gboolean big_endian, guint long_size)
{
  struct tep_handle *tep = tep_alloc ();
  struct tep_event *event = NULL;
  gboolean is_parsed, is_sent;

  tep_set_file_bigendian (tep, big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
  tep_set_long_size (tep, (int) long_size);
  is_parsed = tep_parse_format (tep, &event, g_variant_get_data (text), g_variant_get_size (text),
                                "any") == 0 &&
              event && event->format.common_fields;
  /* Where only the print format fails, the fields are still good. */
  if (is_parsed && (event->flags & TEP_EVENT_FL_FAILED) && !event->format.fields)
    is_parsed = FALSE;

  is_sent = kvs_message_send (KVS_HELPER_SOCKET_FD,
                              g_variant_new_maybe (G_VARIANT_TYPE (KVS_LAYOUT_TYPE),
                                                   is_parsed ? kvs_describe_layout (event) : NULL));
  tep_free (tep);
  return is_sent;
}

int
kvs_serve_formats (const char *const *arguments)
{
  kvs_silence_libraries ();
  for (;;)
    {
      g_autoptr (GVariant) request =
          kvs_message_receive (KVS_HELPER_SOCKET_FD, KVS_FORMAT_REQUEST_TYPE, -1, NULL);
      g_autoptr (GVariant) texts = NULL;
      gboolean big_endian;
      guint long_size;

      if (!request)
        return 0;
      g_variant_get (request, "(bu@aay)", &big_endian, &long_size, &texts);
      for (gsize i = 0; i < g_variant_n_children (texts); i++)
        {
          g_autoptr (GVariant) text = g_variant_get_child_value (texts, i);

          if (!answer (text, big_endian, long_size))
            return 0;
        }
    }
}
