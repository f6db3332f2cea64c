/* What must hold for every descriptor. A new architecture fails here until it has a layout. */

#include "arch/arch.h"
#include "input/text/pattern.h"
#include "support/support.h"

#define N_SWEPT_CODES 0x1100

/* The exit and the entry as one kernel declares them. */
typedef struct
{
  const char *title;
  const char *arch;
  const char *exit, *exit_fields;
  const char *entry, *entry_fields, *entry_values;
  const char *busy_values, *busy_name;
  const char *idle_values; /* NULL where no exit means idleness */
  const char *vcpu;        /* "" where the events have no vCPU id */
} Layout;

#define S390_COMMON "int id; unsigned long pswmask; unsigned long pswaddr; "

static const Layout layouts[] = {
  { "x86-6.14", "x86", "kvm:kvm_exit",
    "unsigned int exit_reason; unsigned long guest_rip; u32 isa; u64 info1; u64 info2; u32 "
    "intr_info; u32 error_code; unsigned int vcpu_id; u64 requests",
    "kvm:kvm_entry",
    "unsigned int vcpu_id; unsigned long rip; bool immediate_exit; u32 intr_info; u32 error_code",
    "vcpu_id=9", "exit_reason=10 isa=1 guest_rip=0x1234 vcpu_id=9", "CPUID",
    "exit_reason=12 isa=1 vcpu_id=9", "9" },
  { "x86-2.6.38", "x86", "kvm:kvm_exit",
    "unsigned int exit_reason; unsigned long guest_rip; u32 isa; u64 info1; u64 info2",
    "kvm:kvm_entry", "unsigned int vcpu_id", "vcpu_id=9",
    "exit_reason=0x400 isa=2 guest_rip=0x1234", "npf", "exit_reason=0x78 isa=2", "9" },
  { "x86-oldest-intel", "x86", "kvm:kvm_exit", "unsigned int exit_reason; unsigned long guest_rip",
    "kvm:kvm_entry", "unsigned int vcpu_id", "vcpu_id=9", "exit_reason=48 guest_rip=0x1234",
    "EPT_VIOLATION", "exit_reason=12", "9" },
  { "x86-oldest-amd", "x86", "kvm:kvm_exit", "unsigned int exit_reason; unsigned long guest_rip",
    "kvm:kvm_entry", "unsigned int vcpu_id", "vcpu_id=9", "exit_reason=48 guest_rip=0x1234",
    "write_dr0", "exit_reason=0x78", "9" },
  { "arm64", "arm64", "kvm:kvm_exit", "int ret; unsigned int esr_ec; unsigned long vcpu_pc",
    "kvm:kvm_entry", "unsigned long vcpu_pc", "vcpu_pc=1", "ret=0 esr_ec=1 vcpu_pc=0x1234", "IRQ",
    "ret=2 esr_ec=1", "" },
  { "arm64-hsr", "arm64", "kvm:kvm_exit", "int ret; unsigned int hsr_ec; unsigned long vcpu_pc",
    "kvm:kvm_entry", "unsigned long vcpu_pc", "vcpu_pc=1", "ret=2 hsr_ec=0x16 vcpu_pc=0x1234",
    "HVC64", "ret=2 hsr_ec=1", "" },
  { "arm64-oldest", "arm64", "kvm:kvm_exit",
    "int idx; unsigned int exit_reason; unsigned long vcpu_pc", "kvm:kvm_entry",
    "unsigned long vcpu_pc", "vcpu_pc=1", "idx=1 exit_reason=0x24 vcpu_pc=0x1234", "DABT_LOW",
    "idx=1 exit_reason=1", "" },
  { "arm64-untyped", "arm64", "kvm:kvm_exit", "unsigned int exit_reason; unsigned long vcpu_pc",
    "kvm:kvm_entry", "unsigned long vcpu_pc", "vcpu_pc=1", "exit_reason=0x24 vcpu_pc=0x1234",
    "DABT_LOW", "exit_reason=1", "" },
  { "arm64-no-reason", "arm64", "kvm:kvm_exit", "unsigned long vcpu_pc", "kvm:kvm_entry",
    "unsigned long vcpu_pc", "vcpu_pc=1", "vcpu_pc=0x1234", "EXIT", NULL, "" },
  { "ppc", "ppc", "kvm_hv:kvm_guest_exit",
    "int vcpu_id; int trap; unsigned long pc; unsigned long msr; u8 ceded",
    "kvm_hv:kvm_guest_enter",
    "int vcpu_id; unsigned long pc; unsigned long pending_exceptions; u8 ceded", "vcpu_id=9",
    "vcpu_id=9 trap=0xc00 pc=0x1234", "SYSCALL", "vcpu_id=9 trap=0", "9" },
  { "s390", "s390", "kvm:kvm_s390_sie_exit", S390_COMMON "u8 icptcode", "kvm:kvm_s390_sie_enter",
    S390_COMMON "int cpuflags", "id=9", "id=9 icptcode=0x14 pswaddr=0x1234",
    "External interruption", "id=9 icptcode=0x1c", "9" },
  { "riscv", "riscv", "kvm:kvm_exit",
    "unsigned long sepc; unsigned long scause; unsigned long stval; unsigned long htval; unsigned "
    "long htinst",
    "kvm:kvm_entry", "unsigned long pc", "pc=1", "scause=10 sepc=0x1234", "EXC_SUPERVISOR_SYSCALL",
    NULL, "" },
  { "loongarch", "loongarch", "kvm:kvm_exit",
    "unsigned int vcpu_id; unsigned long pc; unsigned int reason", "kvm:kvm_reenter",
    "unsigned int vcpu_id; unsigned long pc", "vcpu_id=9", "vcpu_id=9 reason=23 pc=0x1234",
    "Hypercall", "vcpu_id=9 reason=64", "9" },
};

static const char *
bare_name (const char *event)
{
  return strchr (event, ':') + 1;
}

static void
check_file (const Layout *layout, const char *path)
{
  g_autoptr (KvsCsv) info = kvs_cli_csv ("info", path);
  g_autoptr (KvsCsv) exits = kvs_cli_csv ("exits", path, "--no-idle");
  g_autoptr (KvsCsv) vcpus = kvs_cli_csv ("vcpus", path);
  g_autofree char *expected =
      g_strdup_printf ("1100,30,%s,0x1234,%s", layout->busy_name, layout->vcpu);

  kvs_assert_rows (info, "arch", layout->arch);
  kvs_assert_rows (exits, "start_ns,duration_ns,name,guest_pc,vcpu", expected);
  g_assert_cmpint (kvs_csv_int_at (vcpus, 0, "exit_ns"), ==, 30);
  g_assert_cmpint (kvs_csv_int_at (vcpus, 0, "guest_ns"), ==, layout->idle_values ? 170 : 100);
  if (layout->idle_values)
    g_assert_cmpint (kvs_csv_int_at (vcpus, 0, "idle_ns"), ==, 800);
}

/* The machine says x86 throughout: the formats alone must tell the architecture. */
static void
check_layout (const Layout *layout, const KvsSynthMachine *machine)
{
  g_autoptr (KvsSynth) s = kvs_synth_new (machine);

  g_test_message ("%s", layout->title);
  kvs_synth_declare (s, layout->exit, layout->exit_fields, NULL);
  kvs_synth_declare (s, layout->entry, layout->entry_fields, NULL);
  kvs_synth_thread (s, 100, 101, "worker");
  kvs_synth_emit (s, 1000, 0, 101, bare_name (layout->entry), "%s", layout->entry_values);
  kvs_synth_emit (s, 1100, 0, 101, bare_name (layout->exit), "%s", layout->busy_values);
  kvs_synth_emit (s, 1130, 1, 101, bare_name (layout->entry), "%s", layout->entry_values);
  if (layout->idle_values)
    {
      kvs_synth_emit (s, 1200, 1, 101, bare_name (layout->exit), "%s", layout->idle_values);
      kvs_synth_emit (s, 2000, 1, 101, bare_name (layout->entry), "%s", layout->entry_values);
    }
  check_file (layout, kvs_synth_save_dat (s, "layout.dat", NULL));
  check_file (layout, kvs_synth_save_perf (s, "layout.data", NULL));
}

static void
test_recordings (gconstpointer data)
{
  const KvsArch *arch = data;
  guint n_layouts = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (layouts); i++)
    if (g_str_equal (layouts[i].arch, arch->name))
      {
        check_layout (&layouts[i], NULL);
        check_layout (&layouts[i], &(KvsSynthMachine){ .big_endian = TRUE, .long_size = 4 });
        n_layouts++;
      }
  g_assert_cmpuint (n_layouts, >, 0);
}

static gboolean
text_has_fields (const KvsTextEvent *event, const KvsProbe *probe)
{
  KvsPatterns *patterns = kvs_patterns_new (event);
  gboolean has_all = TRUE;

  for (guint i = 0; i < KVS_MAX_PROBE_FIELDS && probe->fields[i]; i++)
    {
      const char *name = probe->fields[i] + (probe->fields[i][0] == '?');

      has_all &= kvs_patterns_find_field (patterns, (KvsSlice){ name, strchr (name, '\0') }) >= 0;
    }
  kvs_patterns_free (patterns);
  return has_all;
}

/* An event's later probes of one role are older layouts, which text does not tell apart. */
static void
test_probes_read_as_text (gconstpointer data)
{
  const KvsArch *arch = data;
  const KvsTextGrammar *grammar = kvs_arch_get_text_grammar ();

  for (gsize i = 0; i < arch->n_probes; i++)
    {
      const KvsProbe *probe = &arch->probes[i];
      gboolean is_readable =
          !probe->fields[0] ||
          (i > 0 && g_str_equal (probe[-1].event, probe->event) && probe[-1].role == probe->role);

      for (gsize j = 0; j < grammar->n_events && !is_readable; j++)
        is_readable = g_str_equal (grammar->events[j]->name, probe->event) &&
                      g_str_equal (grammar->events[j]->system, probe->system) &&
                      text_has_fields (grammar->events[j], probe);
      if (!is_readable)
        g_error ("No text pattern gives the fields of %s", probe->event);
    }
}

static void
test_case_fields_decide_alone (gconstpointer data)
{
  static const guint64 values[] = { 0, 1, 2, 3, 4, 0x3f8, 0xfee00000, G_MAXINT64, KVS_ABSENT };
  const gsize n_values = G_N_ELEMENTS (values);
  const KvsArch *arch = data;

  for (const KvsProbe *probe = arch->probes; probe < arch->probes + arch->n_probes; probe++)
    for (gsize i = 0; probe->case_field && i < n_values * n_values * n_values; i++)
      {
        const guint64 fields[KVS_MAX_PROBE_FIELDS] = { values[i % n_values],
                                                       values[i / n_values % n_values],
                                                       values[i / n_values / n_values] };
        guint64 case_fields[KVS_MAX_PROBE_FIELDS] = { G_MAXUINT64, G_MAXUINT64, G_MAXUINT64 };
        KvsKey key = { fields[0], probe->kind }, case_key = { G_MAXUINT64, probe->kind };

        for (guint j = 0; j < KVS_MAX_PROBE_FIELDS; j++)
          if (g_strcmp0 (probe->fields[j], probe->case_field) == 0)
            case_fields[j] = MIN (fields[j], KVS_LAST_CASE);
        g_assert_cmpint (probe->classify (fields, &key), ==,
                         probe->classify (case_fields, &case_key));
        g_assert_cmpint (key.kind, ==, case_key.kind);
        g_assert_cmpuint (key.value, ==, fields[0] & case_key.value);
      }
}

/* Classifies and names what a probe makes of @fields. */
static void
check_reason (const KvsArch *arch, const KvsProbe *probe, const guint64 *fields,
              const KvsSchema *schema, GHashTable *keys_by_name)
{
  KvsKey key = { fields[0], probe->kind };
  KvsNaming naming = { schema, &key, 1 };
  KvsDescription description = { 0 };
  const KvsKey *known;

  g_assert_cmpint (probe->classify ? probe->classify (fields, &key) : probe->role, ==, probe->role);
  g_assert_cmpint (key.kind, >=, KVS_KEY_REASON);
  g_assert_cmpint (key.kind, <, KVS_KEY_PAIR);
  arch->describe (&naming, key, &description);
  g_assert_true (!description.is_idle || description.label);
  g_free (description.label);
  if (!description.name)
    return;
  g_assert_true (*description.name && g_str_is_ascii (description.name));
  known = g_hash_table_lookup (keys_by_name, description.name);
  if (known && (known->kind != key.kind || known->value != key.value))
    g_error ("Two reasons are called %s", description.name);
  g_hash_table_insert (keys_by_name, description.name, g_memdup2 (&key, sizeof key));
}

static void
test_names_are_distinct (gconstpointer data)
{
  const KvsArch *arch = data;
  g_autoptr (KvsSchema) schema = kvs_schema_new ();
  g_autoptr (GHashTable) keys_by_name =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);

  for (const KvsProbe *probe = arch->probes; probe < arch->probes + arch->n_probes; probe++)
    for (guint64 code = 0;
         code < N_SWEPT_CODES && (probe->role == KVS_ROLE_EXIT || probe->role == KVS_ROLE_REFINE);
         code++)
      {
        /* x86's second field is the ISA, and arm64's first is the type of exception. */
        const guint64 cases[][KVS_MAX_PROBE_FIELDS] = {
          { code, 1 },  { code, 2 },       { code | 1U << 31, 1 },
          { ~code, 2 }, { code << 52, 1 }, { 2, 1 + (g_str_equal (arch->name, "x86") ? 0 : code) }
        };

        for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
          check_reason (arch, probe, cases[i], schema, keys_by_name);
      }
  g_assert_cmpuint (g_hash_table_size (keys_by_name), >=, 15);
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    GTestDataFunc run;
  } tests[] = {
    { "recordings", test_recordings },
    { "probes-read-as-text", test_probes_read_as_text },
    { "case-fields-decide-alone", test_case_fields_decide_alone },
    { "names-are-distinct", test_names_are_distinct },
  };

  g_test_init (&argc, &argv, NULL);
  for (const KvsArch *const *arch = kvs_architectures; *arch; arch++)
    for (gsize i = 0; i < G_N_ELEMENTS (tests); i++)
      {
        g_autofree char *path = g_strdup_printf ("/arch/%s/%s", (*arch)->name, tests[i].name);

        g_test_add_data_func (path, *arch, tests[i].run);
      }
  return g_test_run ();
}
