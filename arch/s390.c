/* What s390's events mean, how they read as text, and what their keys are called. */

#include "arch/s390.h"

/* An intercept, and what its child events refine it to. In the order of spaces[]. */
#define REASON_INTERCEPT KVS_KEY_REASON
#define REASON_INSTRUCTION (KVS_KEY_REASON + 1)
#define REASON_DIAGNOSE (KVS_KEY_REASON + 2)
#define REASON_SIGP (KVS_KEY_REASON + 3)
#define REASON_PROGRAM (KVS_KEY_REASON + 4)

#define INTERRUPT_PROGRAM 0xfffe0001

static const struct
{
  const char *event;
  const char *field;
  const KvsCode *codes;
  const char *prefix; /* keeps the unnamed codes of different spaces apart */
  const char *label;  /* for codes that have none of their own */
} spaces[] = {
  { .event = "kvm_s390_sie_exit", .field = "icptcode", .codes = kvs_s390_intercepts, .prefix = "" },
  { .event = "kvm_s390_intercept_instruction",
    .field = "instruction",
    .codes = kvs_s390_instructions,
    .prefix = "Instruction ",
    .label = "instruction to emulate" },
  { .event = "kvm_s390_handle_diag",
    .field = "code",
    .codes = kvs_s390_diagnoses,
    .prefix = "DIAG ",
    .label = "hypercall" },
  { .event = "kvm_s390_handle_sigp",
    .field = "order_code",
    .codes = kvs_s390_sigp_orders,
    .prefix = "SIGP ",
    .label = "signal to another vCPU" },
  { .event = "kvm_s390_intercept_prog",
    .field = "code",
    .codes = kvs_s390_program_checks,
    .prefix = "Prog ",
    .label = "program check" },
};

/* The opcode's second part stands in different places. */
static guint64
get_opcode (guint64 instruction)
{
  guint64 first = instruction >> 56;

  switch (first)
    {
    case 0x01:
    case 0xb2:
    case 0xb9:
    case 0xe3:
    case 0xe5:
      return first << 8 | (instruction >> 48 & 0xff);
    case 0xaa:
    case 0xc8:
      return first << 8 | (instruction >> 48 & 0x0f);
    case 0xeb:
      return first << 8 | (instruction >> 16 & 0xff);
    default:
      return first;
    }
}

static KvsRole
classify_instruction (const guint64 *fields, KvsKey *key)
{
  key->value = get_opcode (fields[0]);
  return KVS_ROLE_REFINE;
}

/* A validity intercept means that the machine refused the guest's state. */
static KvsRole
classify_exit_ending (const guint64 *fields, KvsKey *key)
{
  if (fields[0] != INTERCEPT_VALIDITY)
    return KVS_ROLE_NONE;
  return kvs_set_ending (key, KVS_ENDING_FAILED_ENTRY, KVS_ENDING_CODE_PLAIN);
}

static KvsRole
classify_injection (const guint64 *fields, KvsKey *key)
{
  if (fields[0] != INTERRUPT_PROGRAM)
    return KVS_ROLE_NONE;
  return kvs_set_ending (key, KVS_ENDING_INJECTED_EXCEPTION, fields[1]);
}

/* The interrupts that are sent to one vCPU. An interrupt's number is its index here. */
static const KvsCode interrupts[] = {
  { .value = 0xffff1004, .name = "clock comparator", .label = "timer" },
  { .value = 0xffff1005, .name = "cpu timer", .label = "timer" },
  { .value = 0xffff1201, .name = "sigp emergency", .label = "IPI" },
  { .value = 0xffff1202, .name = "sigp ext call", .label = "IPI" },
  { .value = 0xfffe0003, .name = "sigp restart", .label = "restart" },
  { .value = 0xfffe0004, .name = "pfault init", .label = "a page is being fetched" },
  { 0 },
};

static KvsRole
classify_accept (const guint64 *fields, KvsKey *key)
{
  const KvsCode *code = kvs_code_find (interrupts, fields[1]);

  if (!code)
    return KVS_ROLE_NONE;
  key->value = kvs_interrupt_pack (code - interrupts, fields[0]);
  return KVS_ROLE_IRQ_ACCEPT;
}

static KvsRole
classify_delivery (const guint64 *fields, KvsKey *key)
{
  return classify_accept (fields, key) == KVS_ROLE_NONE ? KVS_ROLE_NONE : KVS_ROLE_IRQ_INJECT;
}

static const KvsProbe probes[] = {
  { .system = "kvm",
    .event = "kvm_s390_sie_exit",
    .role = KVS_ROLE_EXIT,
    .kind = REASON_INTERCEPT,
    .fields = { "icptcode" },
    .pc_field = "pswaddr",
    .vcpu_field = "id" },
  { .system = "kvm",
    .event = "kvm_s390_sie_exit",
    .role = KVS_ROLE_ENDING,
    .kind = KVS_KEY_ENDING,
    .fields = { "icptcode" },
    .classify = classify_exit_ending },
  { .system = "kvm",
    .event = "kvm_s390_sie_enter",
    .role = KVS_ROLE_ENTRY,
    .fields = { "id" },
    .pc_field = "pswaddr",
    .vcpu_field = "id" },
  { .system = "kvm",
    .event = "kvm_s390_intercept_instruction",
    .role = KVS_ROLE_REFINE,
    .kind = REASON_INSTRUCTION,
    .fields = { "instruction" },
    .classify = classify_instruction },
  { .system = "kvm",
    .event = "kvm_s390_handle_diag",
    .role = KVS_ROLE_REFINE,
    .kind = REASON_DIAGNOSE,
    .fields = { "code" } },
  { .system = "kvm",
    .event = "kvm_s390_handle_sigp",
    .role = KVS_ROLE_REFINE,
    .kind = REASON_SIGP,
    .fields = { "order_code" } },
  { .system = "kvm",
    .event = "kvm_s390_intercept_prog",
    .role = KVS_ROLE_REFINE,
    .kind = REASON_PROGRAM,
    .fields = { "code" } },
  { .system = "kvm-s390",
    .event = "kvm_s390_inject_vcpu",
    .role = KVS_ROLE_ENDING,
    .kind = KVS_KEY_ENDING,
    .fields = { "inttype", "parm" },
    .classify = classify_injection },
  { .system = "kvm-s390",
    .event = "kvm_s390_inject_vcpu",
    .role = KVS_ROLE_IRQ_ACCEPT,
    .fields = { "id", "inttype" },
    .classify = classify_accept },
  { .system = "kvm-s390",
    .event = "kvm_s390_deliver_interrupt",
    .role = KVS_ROLE_IRQ_INJECT,
    .fields = { "id", "inttype" },
    .classify = classify_delivery },
  KVS_PROBES_USERSPACE_EXIT,
};

#define VCPU "{id:d}[{pswmask:h}-{pswaddr:h}]: "

static const KvsTextEvent text_events[] = {
  { .system = "kvm",
    .name = "kvm_s390_sie_exit",
    .patterns = { VCPU "exit sie icptcode {icptcode:d} ({icptcode:l})" } },
  { .system = "kvm",
    .name = "kvm_s390_sie_enter",
    .patterns = { VCPU "entering sie flags {cpuflags:h}" } },
  { .system = "kvm",
    .name = "kvm_s390_intercept_instruction",
    .patterns = { VCPU "intercepted instruction {instruction:h}{?} ({instruction:l})" } },
  { .system = "kvm",
    .name = "kvm_s390_handle_diag",
    .patterns = { VCPU "handle diagnose call {code:h}{?} ({code:l}){$}" } },
  { .system = "kvm",
    .name = "kvm_s390_handle_sigp",
    .patterns = { VCPU "handle sigp order {order_code:h} ({order_code:l}), "
                       "cpu address {cpu_addr:h}, parameter {parameter:h}" } },
  { .system = "kvm",
    .name = "kvm_s390_intercept_prog",
    .patterns = { VCPU "intercepted program interruption {code:h}{?} ({code:l})" } },
  { .system = "kvm-s390",
    .name = "kvm_s390_inject_vcpu",
    .patterns = { "inject{}(vcpu {id:d}): type:{inttype:h} ({}) parm:{parm:h} "
                  "parm64:{parm64:h}" } },
  { .system = "kvm-s390",
    .name = "kvm_s390_deliver_interrupt",
    .patterns = { "deliver interrupt (vcpu {id:d}): type:{inttype:h}" } },
  { 0 },
};

/* A format's table lists opcodes, but one made from text lists whole instructions. */
static char *
find_instruction_name (const KvsSymbolTable *table, guint64 opcode)
{
  for (guint i = 0; table && i < table->symbols->len; i++)
    {
      const KvsSymbol *symbol = &g_array_index (table->symbols, KvsSymbol, i);

      if (symbol->value > G_MAXUINT32 && get_opcode (symbol->value) == opcode)
        return g_strdup (symbol->name);
    }
  return NULL;
}

static void
describe_reason (const KvsNaming *naming, KvsKey key, KvsDescription *description)
{
  guint space = key.kind - KVS_KEY_REASON;
  const KvsSymbolTable *table;

  table = kvs_naming_get_table (naming, "kvm", spaces[space].event, spaces[space].field, 0);
  kvs_describe_code (table, spaces[space].codes, key.value, description);
  if (!description->name && key.kind == REASON_INSTRUCTION)
    description->name = find_instruction_name (table, key.value);
  kvs_describe_as_number (spaces[space].prefix, key.value, description);
  if (!description->label)
    description->label = g_strdup (spaces[space].label);
  description->is_idle = space == 0 && key.value == INTERCEPT_WAIT;
}

static void
describe_injection (guint32 code, KvsDescription *description)
{
  const char *name = kvs_code_get_name (kvs_s390_program_checks, code);

  description->name =
      name ? g_strconcat ("injected ", name, NULL) : g_strdup_printf ("injected Prog 0x%x", code);
  description->label = g_strdup ("program check");
}

static void
describe (const KvsNaming *naming, KvsKey key, KvsDescription *description)
{
  if (key.kind >= REASON_INTERCEPT && key.kind <= REASON_PROGRAM)
    describe_reason (naming, key, description);
  else if (key.kind == KVS_KEY_ENDING &&
           kvs_ending_from_value (key.value) == KVS_ENDING_INJECTED_EXCEPTION)
    describe_injection (kvs_ending_get_code (key.value), description);
  else if (key.kind == KVS_KEY_INTERRUPT)
    {
      description->name = g_strdup (interrupts[key.value].name);
      description->label = g_strdup (interrupts[key.value].label);
      description->is_timer = g_str_equal (description->label, "timer");
    }
  else
    kvs_describe_common (key, description);
}

const KvsArch kvs_arch_s390 = {
  .name = "s390",
  .title = "s390",
  .probes = probes,
  .n_probes = G_N_ELEMENTS (probes),
  .text_events = text_events,
  .explainers = kvs_s390_explainers,
  .shares_addresses = TRUE,
  .describe = describe,
};
