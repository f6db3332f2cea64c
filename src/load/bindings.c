#include "load/bindings.h"

#include "input/record.h"

/* sched_switch's prev_state since Linux 4.14, for a format that names no flags. */
#define SLEEPING_STATES 0xff
#define DEAD_STATES 0x30
/* In choosing an architecture, an exit or entry outweighs all the events that several share. */
#define BOUNDARY_SCORE 100

/* A kernel that does not say whether the thread slept is taken to mean that it did. */
static KvsRole
classify_halt_end (const guint64 *fields, KvsKey *key)
{
  return (KvsRole) (fields[1] == 0 ? KVS_ROLE_HALT_POLLED : KVS_ROLE_HALT_SLEPT);
}

static const KvsProbe common_probes[] = {
  { .system = "sched",
    .event = "sched_switch",
    .role = (KvsRole) KVS_ROLE_SWITCH,
    .fields = { "prev_pid", "prev_state", "next_pid" } },
  { .system = "sched",
    .event = "sched_wakeup",
    .role = (KvsRole) KVS_ROLE_WAKEUP,
    .fields = { "pid" } },
  { .system = "sched",
    .event = "sched_waking",
    .role = (KvsRole) KVS_ROLE_WAKING,
    .fields = { "pid" } },
  { .system = "sched", .event = "sched_process_exit", .role = (KvsRole) KVS_ROLE_THREAD_END },
  { .system = "kvm",
    .event = "kvm_vcpu_wakeup",
    .role = (KvsRole) KVS_ROLE_HALT_SLEPT,
    .fields = { "?ns", "?waited" },
    .classify = classify_halt_end,
    .case_field = "?waited" },
  { .system = "irq",
    .event = "irq_handler_entry",
    .role = KVS_ROLE_HANDLER_ENTRY,
    .kind = KVS_KEY_HOST_IRQ,
    .fields = { "irq" } },
  { .system = "irq",
    .event = "irq_handler_exit",
    .role = KVS_ROLE_HANDLER_EXIT,
    .kind = KVS_KEY_HOST_IRQ,
    .fields = { "irq" } },
  { .system = "irq",
    .event = "softirq_entry",
    .role = KVS_ROLE_HANDLER_ENTRY,
    .kind = KVS_KEY_HOST_SOFTIRQ,
    .fields = { "vec" } },
  { .system = "irq",
    .event = "softirq_exit",
    .role = KVS_ROLE_HANDLER_EXIT,
    .kind = KVS_KEY_HOST_SOFTIRQ,
    .fields = { "vec" } },
};

/* FALSE if a required field is missing. */
static gboolean
bind_field (KvsBinding *binding, KvsAccessor *accessor, const KvsFormat *format, const char *name)
{
  gboolean is_optional = !name || *name == '?';
  const KvsField *field = name ? kvs_format_find_field (format, name + is_optional) : NULL;
  guint unused_bits;

  *accessor = (KvsAccessor){ .absent = KVS_ABSENT };
  if (!field || !field->is_number || field->size - 1 >= sizeof (guint64) ||
      field->offset > KVS_MAX_PAGE_SIZE)
    return is_optional;
  unused_bits = 64 - 8 * field->size;
  *accessor = (KvsAccessor){ .mask = G_MAXUINT64 >> unused_bits,
                             .offset = field->offset,
                             .shift = unused_bits };
  binding->min_size = MAX (binding->min_size, field->offset + field->size);
  return TRUE;
}

gboolean
kvs_binding_init (KvsBinding *binding, const KvsFormat *format, const KvsProbe *probe)
{
  gboolean is_bound = format && format->state == KVS_FORMAT_PARSED;

  *binding = (KvsBinding){ .role = probe->role, .kind = probe->kind, .classify = probe->classify };
  for (guint i = 0; is_bound && i < KVS_MAX_PROBE_FIELDS; i++)
    {
      is_bound = bind_field (binding, &binding->fields[i], format, probe->fields[i]);
      if (probe->case_field && g_strcmp0 (probe->fields[i], probe->case_field) == 0)
        binding->case_fields |= 1U << i;
    }
  if (is_bound)
    {
      bind_field (binding, &binding->pc, format, probe->pc_field);
      bind_field (binding, &binding->vcpu, format, probe->vcpu_field);
      bind_field (binding, &binding->pid, format, probe->pid_field);
    }
  return is_bound;
}

static KvsFormat *
find_format (const KvsBindings *bindings, const KvsProbe *probe)
{
  return kvs_schema_find (bindings->recording->schema, probe->system, probe->event);
}

static void
add_format (GPtrArray *formats, const KvsBindings *bindings, const KvsProbe *probe)
{
  KvsFormat *format = find_format (bindings, probe);

  if (format)
    g_ptr_array_add (formats, format);
}

/* Parsing takes the helper process some time, so it is left to the formats that are used. */
static gboolean
parse_formats (const KvsBindings *bindings, const GPtrArray *formats, GError **error)
{
  return kvs_schema_parse_all (bindings->recording->schema, (KvsFormat *const *) formats->pdata,
                               formats->len, error);
}

static gboolean
is_operand_or_ending (guint role)
{
  return role == KVS_ROLE_OPERAND || role == KVS_ROLE_ENDING;
}

static gboolean
tells_architecture (const KvsProbe *probe)
{
  return !kvs_role_is_handler (probe->role) && !is_operand_or_ending (probe->role) &&
         !kvs_role_is_interrupt (probe->role);
}

static gboolean
choose_architecture (KvsBindings *bindings, GError **error)
{
  g_autoptr (GPtrArray) formats = g_ptr_array_new ();
  guint best_score = 0;

  for (const KvsArch *const *arch = kvs_architectures; *arch; arch++)
    for (gsize i = 0; i < (*arch)->n_probes; i++)
      if (tells_architecture (&(*arch)->probes[i]))
        add_format (formats, bindings, &(*arch)->probes[i]);
  if (!parse_formats (bindings, formats, error))
    return FALSE;

  for (const KvsArch *const *arch = kvs_architectures; *arch; arch++)
    {
      guint score = 0;

      for (gsize i = 0; i < (*arch)->n_probes; i++)
        {
          const KvsProbe *probe = &(*arch)->probes[i];
          KvsBinding binding;

          if (tells_architecture (probe) &&
              kvs_binding_init (&binding, find_format (bindings, probe), probe))
            score +=
                probe->role == KVS_ROLE_EXIT || probe->role == KVS_ROLE_ENTRY ? BOUNDARY_SCORE : 1;
        }
      if (score > best_score)
        {
          best_score = score;
          bindings->arch = *arch;
        }
    }
  return TRUE;
}

static gboolean
wants (const KvsBindings *bindings, guint kind)
{
  return (bindings->contents & KVS_CONTENT_KIND (kind)) != 0;
}

static gboolean
is_wanted (const KvsBindings *bindings, guint role)
{
  const KvsRecording *recording = bindings->recording;
  const gboolean has_durations = recording->time_resolution > 0 && !recording->is_sampled;

  if (bindings->is_guest && kvs_role_is_handler (role))
    return has_durations && wants (bindings, KVS_KIND_GUEST_HANDLERS);
  if (!bindings->arch || bindings->is_guest)
    return role == KVS_ROLE_SWITCH && has_durations && wants (bindings, KVS_KIND_TASKS);
  if (is_operand_or_ending (role))
    return (bindings->contents & KVS_CONTENT_OPERANDS) != 0;
  /* Without times, or with only some of the events, exits can only be counted. */
  if (!has_durations)
    return role == KVS_ROLE_EXIT;
  if (kvs_role_is_handler (role))
    return wants (bindings, KVS_KIND_HANDLERS) || bindings->has_interrupts;
  if (kvs_role_is_interrupt (role))
    return wants (bindings, KVS_KIND_INTERRUPTS);
  if (role == KVS_ROLE_WAKEUP || role == KVS_ROLE_WAKING)
    return wants (bindings, KVS_KIND_PARTS) || wants (bindings, KVS_KIND_SLEEP) ||
           wants (bindings, KVS_KIND_RESUME);
  return TRUE;
}

/* Where exits are only counted, the events between them are of no known exit. */
static gboolean
is_of_unknown_exit (const KvsBindings *bindings, const KvsProbe *probe, const KvsBinding *first)
{
  return bindings->recording->is_sampled && probe->role != KVS_ROLE_EXIT &&
         !(first && first->role == KVS_ROLE_EXIT);
}

/* An event gets the first probe of each role that fits its format. */
static void
add_binding (KvsBindings *bindings, const KvsProbe *probe)
{
  const KvsFormat *format = find_format (bindings, probe);
  KvsBinding binding, **link;

  if (!kvs_binding_init (&binding, format, probe) ||
      is_of_unknown_exit (bindings, probe, bindings->by_type[format->id]))
    return;
  if (probe->role == KVS_ROLE_HANDLER_ENTRY && probe->kind == KVS_KEY_HOST_IRQ)
    binding.handler_name = kvs_format_find_field (format, "name");
  if (kvs_role_is_interrupt (probe->role))
    {
      bindings->has_interrupts = TRUE;
      bindings->has_common_flags = format->source != NULL;
    }
  binding.feeds_interrupt_log = bindings->has_interrupts && (kvs_role_is_handler (probe->role) ||
                                                             binding.role == KVS_ROLE_WAKING ||
                                                             binding.role == KVS_ROLE_WAKEUP);
  for (link = &bindings->by_type[format->id]; *link; link = &(*link)->next)
    if ((*link)->role == probe->role)
      return;
  *link = g_memdup2 (&binding, sizeof binding);
}

static guint
bind_comm (KvsBinding *binding, const KvsFormat *format, const char *name)
{
  const KvsField *field = kvs_format_find_field (format, name);

  if (!field || field->size != KVS_COMM_SIZE || field->offset > KVS_MAX_PAGE_SIZE)
    return 0;
  binding->min_size = MAX (binding->min_size, field->offset + field->size);
  return field->offset;
}

static void
bind_scheduler (KvsBindings *bindings)
{
  const KvsFormat *format = kvs_schema_find (bindings->recording->schema, "sched", "sched_switch");
  const KvsSymbolTable *flags = kvs_format_find_table (format, "prev_state", TRUE, 0);
  KvsBinding *binding = format ? bindings->by_type[format->id] : NULL;

  if (!binding)
    return;
  bindings->prev_comm_offset = bind_comm (binding, format, "prev_comm");
  bindings->next_comm_offset = bind_comm (binding, format, "next_comm");

  /* The bit that means "preempted" has moved about, but is always above those with a letter. */
  bindings->sleeping_states = SLEEPING_STATES;
  bindings->dead_states = flags ? 0 : DEAD_STATES;
  for (guint i = 0; flags && i < flags->symbols->len; i++)
    {
      const KvsSymbol *flag = &g_array_index (flags->symbols, KvsSymbol, i);

      bindings->sleeping_states |= flag->value;
      if (flag->name[0] && strchr ("XZx", flag->name[0]))
        bindings->dead_states |= flag->value;
    }
}

KvsBindings *
kvs_bindings_new (const KvsRecording *recording, KvsContents contents,
                  const KvsLoadOptions *options, GError **error)
{
  g_autoptr (KvsBindings) bindings = g_new0 (KvsBindings, 1);
  g_autoptr (GPtrArray) formats = g_ptr_array_new ();

  bindings->recording = recording;
  bindings->contents = contents;
  bindings->probes = g_ptr_array_new ();
  bindings->n_types = recording->schema->by_id->len;
  bindings->by_type = g_new0 (KvsBinding *, KVS_N_RECORD_TYPES);
  bindings->by_type[KVS_RECORD_THREAD_END] =
      g_memdup2 (&(KvsBinding){ .role = KVS_ROLE_THREAD_END }, sizeof (KvsBinding));
  bindings->arch = options->guest_arch;
  bindings->is_guest = options->guest_arch != NULL;
  if (!bindings->is_guest && !choose_architecture (bindings, error))
    return NULL;

  for (gsize i = 0; bindings->arch && i < bindings->arch->n_probes; i++)
    g_ptr_array_add (bindings->probes, (gpointer) &bindings->arch->probes[i]);
  for (gsize i = 0; i < G_N_ELEMENTS (common_probes); i++)
    g_ptr_array_add (bindings->probes, (gpointer) &common_probes[i]);
  for (guint i = 0; i < bindings->probes->len; i++)
    {
      const KvsProbe *probe = bindings->probes->pdata[i];

      /* The list of events reads the scheduler's fields too. */
      if (is_wanted (bindings, probe->role) ||
          (bindings->arch && g_str_equal (probe->system, "sched")))
        add_format (formats, bindings, probe);
    }
  if (!parse_formats (bindings, formats, error))
    return NULL;
  for (guint i = 0; i < bindings->probes->len; i++)
    if (is_wanted (bindings, ((const KvsProbe *) bindings->probes->pdata[i])->role))
      add_binding (bindings, bindings->probes->pdata[i]);
  bind_scheduler (bindings);

  for (const char *const *pairs = options->pairs; pairs && *pairs; pairs++)
    if (!kvs_bindings_add_pair (bindings, *pairs, error))
      return NULL;
  return g_steal_pointer (&bindings);
}

void
kvs_bindings_free (KvsBindings *bindings)
{
  for (guint type = 0; type < bindings->n_types; type++)
    for (KvsBinding *binding = bindings->by_type[type], *next; binding; binding = next)
      {
        next = binding->next;
        g_free (binding);
      }
  for (guint i = 0; i < bindings->n_pairs; i++)
    g_free (bindings->pairs[i].name);
  g_free (bindings->by_type[KVS_RECORD_THREAD_END]);
  g_free (bindings->by_type);
  g_ptr_array_unref (bindings->probes);
  g_free (bindings);
}

guint64
kvs_bindings_count_events (const KvsBindings *bindings, guint role)
{
  guint64 count = 0;

  for (guint type = 0; type < bindings->n_types; type++)
    for (const KvsBinding *binding = bindings->by_type[type]; binding; binding = binding->next)
      if (binding->role == role)
        count += bindings->recording->event_counts[type];
  return count;
}

gboolean
kvs_bindings_is_recorded (const KvsBindings *bindings, const KvsProbe *probe)
{
  const KvsFormat *format = find_format (bindings, probe);
  KvsBinding binding;

  return kvs_recording_has_event (bindings->recording, format) &&
         (format->state == KVS_FORMAT_UNPARSED || kvs_binding_init (&binding, format, probe));
}

gboolean
kvs_bindings_lacks_role (const KvsBindings *bindings, guint role)
{
  for (guint i = 0; i < bindings->probes->len; i++)
    {
      const KvsProbe *probe = bindings->probes->pdata[i];

      if (probe->role == role &&
          !kvs_recording_has_event (bindings->recording, find_format (bindings, probe)))
        return TRUE;
    }
  return FALSE;
}
