#include "load/rules.h"

#include "base/error.h"
#include "input/record.h"

#include <glib/gi18n.h>

/* sched_switch's prev_state since Linux 4.14, for a format that names no flags. */
#define SLEEPING_STATES 0xff
#define DEAD_STATES 0x30
/* In choosing an architecture, an exit or entry outweighs all the events that several share. */
#define BOUNDARY_SCORE 100

static const KvsProbe common_probes[] = {
  { "sched", "sched_switch", (KvsRole) KVS_ROLE_SWITCH,
    .fields = { "prev_pid", "prev_state", "next_pid" } },
  { "sched", "sched_wakeup", (KvsRole) KVS_ROLE_WAKEUP, .fields = { "pid" } },
  { "sched", "sched_waking", (KvsRole) KVS_ROLE_WAKING, .fields = { "pid" } },
  { "sched", "sched_process_exit", (KvsRole) KVS_ROLE_THREAD_END },
  { "kvm", "kvm_vcpu_wakeup", (KvsRole) KVS_ROLE_HALT_END },
};

/* FALSE if a required field is missing. */
static gboolean
bind_field (KvsRule *rule, KvsAccessor *accessor, const KvsFormat *format, const char *name)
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
  rule->min_size = MAX (rule->min_size, field->offset + field->size);
  return TRUE;
}

static gboolean
bind_probe (KvsRule *rule, const KvsFormat *format, const KvsProbe *probe)
{
  gboolean is_bound = format && format->state == KVS_FORMAT_PARSED;

  *rule = (KvsRule){ .role = probe->role, .kind = probe->kind, .classify = probe->classify };
  for (guint i = 0; is_bound && i < KVS_MAX_PROBE_FIELDS; i++)
    {
      is_bound = bind_field (rule, &rule->fields[i], format, probe->fields[i]);
      if (probe->case_field && g_strcmp0 (probe->fields[i], probe->case_field) == 0)
        rule->case_fields |= 1U << i;
    }
  if (is_bound)
    {
      bind_field (rule, &rule->pc, format, probe->pc_field);
      bind_field (rule, &rule->vcpu, format, probe->vcpu_field);
      bind_field (rule, &rule->pid, format, probe->pid_field);
    }
  return is_bound;
}

static gboolean
parse_formats (const KvsSchema *schema, const KvsProbe *probes, gsize n_probes, GError **error)
{
  for (gsize i = 0; i < n_probes; i++)
    {
      KvsFormat *format = kvs_schema_find (schema, probes[i].system, probes[i].event);

      if (format && !kvs_schema_parse (schema, format, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
choose_architecture (KvsRules *rules, const KvsSchema *schema, GError **error)
{
  guint best_score = 0;

  for (const KvsArch *const *arch = kvs_architectures; *arch; arch++)
    {
      guint score = 0;

      if (!parse_formats (schema, (*arch)->probes, (*arch)->n_probes, error))
        return FALSE;
      for (const KvsProbe *probe = (*arch)->probes; probe < (*arch)->probes + (*arch)->n_probes;
           probe++)
        {
          KvsRule rule;

          if (bind_probe (&rule, kvs_schema_find (schema, probe->system, probe->event), probe))
            score +=
                probe->role == KVS_ROLE_EXIT || probe->role == KVS_ROLE_ENTRY ? BOUNDARY_SCORE : 1;
        }
      if (score > best_score)
        {
          best_score = score;
          rules->arch = *arch;
        }
    }
  return TRUE;
}

static void
add_probes (KvsRules *rules, const KvsRecording *recording, const KvsProbe *probes, gsize n_probes)
{
  const KvsSchema *schema = recording->schema;

  for (const KvsProbe *probe = probes; probe < probes + n_probes; probe++)
    {
      const KvsFormat *format = kvs_schema_find (schema, probe->system, probe->event);
      KvsRule rule;

      /* Without times, exits can only be counted. */
      if (recording->time_resolution == 0 && probe->role != KVS_ROLE_EXIT)
        continue;
      if (bind_probe (&rule, format, probe) && !rules->by_type[format->id])
        rules->by_type[format->id] = g_memdup2 (&rule, sizeof rule);
    }
}

static guint
bind_comm (KvsRule *rule, const KvsFormat *format, const char *name)
{
  const KvsField *field = kvs_format_find_field (format, name);

  if (!field || field->size != KVS_COMM_SIZE || field->offset > KVS_MAX_PAGE_SIZE)
    return 0;
  rule->min_size = MAX (rule->min_size, field->offset + field->size);
  return field->offset;
}

static void
bind_scheduler (KvsRules *rules, const KvsRecording *recording)
{
  const KvsFormat *format = kvs_schema_find (recording->schema, "sched", "sched_switch");
  const KvsFormat *wakeup = kvs_schema_find (recording->schema, "sched", "sched_wakeup");
  const KvsFormat *waking = kvs_schema_find (recording->schema, "sched", "sched_waking");
  const KvsSymbolTable *flags = kvs_format_find_table (format, "prev_state", TRUE, 0);
  KvsRule *rule = format ? rules->by_type[format->id] : NULL;

  if (waking && kvs_recording_has_event (recording, wakeup) && rules->by_type[wakeup->id])
    g_clear_pointer (&rules->by_type[waking->id], g_free);
  if (!rule)
    return;
  rules->prev_comm_offset = bind_comm (rule, format, "prev_comm");
  rules->next_comm_offset = bind_comm (rule, format, "next_comm");

  /* The bit that means "preempted" has moved about, but is always above those with a letter. */
  rules->sleeping_states = SLEEPING_STATES;
  rules->dead_states = flags ? 0 : DEAD_STATES;
  for (guint i = 0; flags && i < flags->symbols->len; i++)
    {
      const KvsSymbol *flag = &g_array_index (flags->symbols, KvsSymbol, i);

      rules->sleeping_states |= flag->value;
      if (flag->name[0] && strchr ("XZx", flag->name[0]))
        rules->dead_states |= flag->value;
    }
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

static char *
join_names (GPtrArray *names)
{
  g_ptr_array_sort (names, compare_names);
  g_ptr_array_add (names, NULL);
  return g_strjoinv (", ", (char **) names->pdata);
}

static const KvsFormat *
find_pair_event (const KvsSchema *schema, const char *name, GError **error)
{
  const char *slash = strchr (name, '/');
  g_autofree char *system = slash ? g_strndup (name, slash - name) : NULL;
  KvsFormat *format = kvs_schema_find (schema, system, slash ? slash + 1 : name);
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autofree char *list = NULL;

  if (format)
    return kvs_schema_parse (schema, format, error) ? format : NULL;
  for (guint i = 0; i < schema->formats->len; i++)
    {
      const KvsFormat *other = schema->formats->pdata[i];

      if (g_strcmp0 (other->system, "ftrace") != 0)
        g_ptr_array_add (names, other->name);
    }
  list = join_names (names);
  kvs_set_error (error, KVS_ERROR_MISSING_EVENTS, _ ("It has no event “%s”. Its events are: %s"),
                 name, list);
  return NULL;
}

static gboolean
find_pair_field (KvsPair *pair, const char *name, GError **error)
{
  const KvsFormat *formats[] = { pair->begin, pair->end };
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autofree char *list = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    for (guint j = 0; j < formats[i]->fields->len; j++)
      {
        const KvsField *field = &g_array_index (formats[i]->fields, KvsField, j);

        if (field->is_number && g_str_equal (field->name, name))
          {
            pair->key_format = formats[i];
            pair->key_field = field;
            return TRUE;
          }
        if (field->is_number &&
            !g_ptr_array_find_with_equal_func (names, field->name, g_str_equal, NULL))
          g_ptr_array_add (names, field->name);
      }
  list = join_names (names);
  return kvs_fail (error, KVS_ERROR_MISSING_EVENTS,
                   _ ("Neither %s nor %s has a numeric field “%s”. They have: %s"),
                   pair->begin->name, pair->end->name, name, list);
}

/* An end goes before the event's other rules and a begin after them, so that a pair may share
 * its events with the exits, or begin and end with the same one. */
static void
add_pair_rule (KvsRules *rules, const KvsPair *pair, KvsRole role)
{
  const KvsFormat *format = role == KVS_ROLE_BEGIN ? pair->begin : pair->end;
  KvsProbe probe = { .role = role,
                     .kind = KVS_KEY_PAIR + (pair - rules->pairs),
                     .fields = { format == pair->key_format ? pair->key_field->name : NULL } };
  KvsRule **link = &rules->by_type[format->id];
  KvsRule rule;

  if (!bind_probe (&rule, format, &probe))
    return;
  while (role == KVS_ROLE_BEGIN && *link)
    link = &(*link)->next;
  rule.next = *link;
  *link = g_memdup2 (&rule, sizeof rule);
}

static gboolean
add_pair (KvsRules *rules, const KvsSchema *schema, const char *text, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (text, ":", 0);
  guint n_parts = g_strv_length (parts);
  KvsPair *pair = &rules->pairs[rules->n_pairs];

  if (n_parts < 2 || n_parts > 3 || g_strv_contains ((const char *const *) parts, ""))
    return kvs_fail (error, KVS_ERROR_USAGE,
                     _ ("“%s” is no pair. Write BEGIN:END or BEGIN:END:FIELD, such as "
                        "kvm_page_fault:kvm_entry:error_code."),
                     text);
  if (rules->n_pairs == KVS_MAX_PAIRS)
    return kvs_fail (error, KVS_ERROR_USAGE, _ ("There can be at most %d pairs."), KVS_MAX_PAIRS);
  pair->begin = find_pair_event (schema, parts[0], error);
  pair->end = pair->begin ? find_pair_event (schema, parts[1], error) : NULL;
  if (!pair->end || (parts[2] && !find_pair_field (pair, parts[2], error)))
    return FALSE;

  pair->name = g_strdup (text);
  add_pair_rule (rules, pair, KVS_ROLE_END);
  add_pair_rule (rules, pair, KVS_ROLE_BEGIN);
  rules->n_pairs++;
  return TRUE;
}

KvsRules *
kvs_rules_new (KvsRecording *recording, const char *const *pairs, GError **error)
{
  const KvsSchema *schema = recording->schema;
  g_autoptr (KvsRules) rules = g_new0 (KvsRules, 1);

  rules->n_types = schema->by_id->len;
  rules->by_type = g_new0 (KvsRule *, KVS_N_RECORD_TYPES);
  rules->by_type[KVS_RECORD_THREAD_END] =
      g_memdup2 (&(KvsRule){ .role = KVS_ROLE_THREAD_END }, sizeof (KvsRule));
  if (!choose_architecture (rules, schema, error) ||
      !parse_formats (schema, common_probes, G_N_ELEMENTS (common_probes), error))
    return NULL;
  if (rules->arch)
    {
      add_probes (rules, recording, rules->arch->probes, rules->arch->n_probes);
      add_probes (rules, recording, common_probes, G_N_ELEMENTS (common_probes));
      bind_scheduler (rules, recording);
    }
  for (; pairs && *pairs; pairs++)
    if (!add_pair (rules, schema, *pairs, error))
      return NULL;
  return g_steal_pointer (&rules);
}

void
kvs_rules_free (KvsRules *rules)
{
  for (guint type = 0; type < rules->n_types; type++)
    for (KvsRule *rule = rules->by_type[type], *next; rule; rule = next)
      {
        next = rule->next;
        g_free (rule);
      }
  for (guint i = 0; i < rules->n_pairs; i++)
    g_free (rules->pairs[i].name);
  g_free (rules->by_type[KVS_RECORD_THREAD_END]);
  g_free (rules->by_type);
  g_free (rules);
}

static gboolean
type_has_role (const KvsRules *rules, guint type, guint role)
{
  for (const KvsRule *rule = rules->by_type[type]; rule; rule = rule->next)
    if (rule->role == role)
      return TRUE;
  return FALSE;
}

gboolean
kvs_rules_have_role (const KvsRules *rules, const KvsRecording *recording, guint role)
{
  for (guint type = 0; type < rules->n_types; type++)
    if (type_has_role (rules, type, role) &&
        kvs_recording_has_event (recording, kvs_schema_get (recording->schema, type)))
      return TRUE;
  return FALSE;
}

guint64
kvs_rules_count_role (const KvsRules *rules, const KvsRecording *recording, guint role)
{
  guint64 count = 0;

  for (guint type = 0; type < rules->n_types; type++)
    if (type_has_role (rules, type, role))
      count += recording->event_counts[type];
  return count;
}
