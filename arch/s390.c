#include "arch/explanation.h"

/* An intercept, and what its child events refine it to. In the order of spaces[]. */
#define REASON_INTERCEPT KVS_KEY_REASON
#define REASON_INSTRUCTION (KVS_KEY_REASON + 1)
#define REASON_DIAGNOSE (KVS_KEY_REASON + 2)
#define REASON_SIGP (KVS_KEY_REASON + 3)
#define REASON_PROGRAM (KVS_KEY_REASON + 4)

#define INTERCEPT_WAIT 0x1c
#define INTERCEPT_VALIDITY 0x20
#define INTERRUPT_PROGRAM 0xfffe0001
#define PSW_PROBLEM_STATE 48

static const KvsCode intercepts[] = {
  { 0x00, "Host interruption", "host interrupt" },
  { 0x04, "Instruction", "instruction to emulate" },
  { 0x08, "Program interruption", "program check" },
  { 0x0c, "Instruction and program interruption", "instruction and program check" },
  { 0x10, "External request", "guest can take an external interrupt" },
  { 0x14, "External interruption", "timer or external call" },
  { 0x18, "I/O request", "guest can take an I/O interrupt" },
  { INTERCEPT_WAIT, "Wait state", "guest is idle" },
  { INTERCEPT_VALIDITY, "Validity", "invalid guest state" },
  { 0x28, "Stop request", "vCPU is to stop" },
  { 0x2c, "Operation exception", "unknown instruction" },
  { 0x38, "Partial-execution", "instruction to finish" },
  { 0x3c, "I/O interruption", "I/O interrupt" },
  { 0x40, "I/O instruction", "channel I/O" },
  { 0x48, "Timing subset", "timing instruction" },
  { 0 },
};

static const KvsCode instructions[] = {
  { 0x0a, "SVC", "supervisor call" },
  { 0x80, "SSM", "set system mask" },
  { 0x82, "LPSW", "load PSW" },
  { 0x83, "DIAG", "hypercall" },
  { 0xac, "STNSM", "store and mask system mask" },
  { 0xad, "STOSM", "store and set system mask" },
  { 0xae, "SIGP", "signal a processor" },
  { 0xb1, "LRA", "load real address" },
  { 0xb6, "STCTL", "control register read" },
  { 0xb7, "LCTL", "control register write" },
  { 0x0104, "0x01 PTFF", "timing facility" },
  { 0x0107, "0x01 SCKPF", "set clock field" },
  { 0xb202, "0xb2 STIDP", "CPU identification" },
  { 0xb204, "0xb2 SCK", "set the clock" },
  { 0xb210, "0xb2 SPX", "set prefix" },
  { 0xb211, "0xb2 STPX", "store prefix" },
  { 0xb212, "0xb2 STAP", "store CPU address" },
  { 0xb214, "0xb2 SIE", "nested: entry" },
  { 0xb220, "0xb2 SERVC", "service call" },
  { 0xb221, "0xb2 IPTE", "invalidate a page table entry" },
  { 0xb229, "0xb2 ISKE", "storage key read" },
  { 0xb22a, "0xb2 RRBE", "reset reference bit" },
  { 0xb22b, "0xb2 SSKE", "storage key write" },
  { 0xb22c, "0xb2 TB", "test block" },
  { 0xb230, "0xb2 CSCH", "clear subchannel" },
  { 0xb231, "0xb2 HSCH", "halt subchannel" },
  { 0xb232, "0xb2 MSCH", "modify subchannel" },
  { 0xb233, "0xb2 SSCH", "start subchannel" },
  { 0xb234, "0xb2 STSCH", "store subchannel" },
  { 0xb235, "0xb2 TSCH", "test subchannel" },
  { 0xb236, "0xb2 TPI", "test pending interruption" },
  { 0xb238, "0xb2 RSCH", "resume subchannel" },
  { 0xb239, "0xb2 STCRW", "store channel report" },
  { 0xb254, "0xb2 MVPG", "move page" },
  { 0xb256, "0xb2 STHYI", "hypervisor information" },
  { 0xb25f, "0xb2 CHSC", "channel subsystem call" },
  { 0xb27d, "0xb2 STSI", "system information" },
  { 0xb2af, "0xb2 PQAP", "crypto queue" },
  { 0xb2b1, "0xb2 STFL", "facility list" },
  { 0xb2b2, "0xb2 LPSWE", "load PSW" },
  { 0xb98d, "0xb9 EPSW", "extract PSW" },
  { 0xb98e, "0xb9 IDTE", "invalidate a table entry" },
  { 0xb9a2, "0xb9 PTF", "topology" },
  { 0xb9ab, "0xb9 ESSA", "page state hint" },
  { 0xb9af, "0xb9 PFMF", "frame management" },
  { 0xe501, "0xe5 TPROT", "test protection" },
  { 0xeb25, "0xeb STCTG", "control register read" },
  { 0xeb2f, "0xeb LCTLG", "control register write" },
  { 0 },
};

static const KvsCode diagnoses[] = {
  { 0x010, "DIAG (0x10) release pages" },
  { 0x044, "DIAG (0x44) time slice end" },
  { 0x09c, "DIAG (0x9c) time slice end directed" },
  { 0x204, "DIAG (0x204) logical-cpu utilization" },
  { 0x258, "DIAG (0x258) page-reference services" },
  { 0x288, "DIAG (0x288) watchdog functions" },
  { 0x308, "DIAG (0x308) ipl functions" },
  { 0x500, "DIAG (0x500) KVM virtio functions" },
  { 0x501, "DIAG (0x501) KVM breakpoint" },
  { 0 },
};

static const KvsCode sigp_orders[] = {
  { 0x01, "SIGP sense" },
  { 0x02, "SIGP external call" },
  { 0x03, "SIGP emergency signal" },
  { 0x04, "SIGP start" },
  { 0x05, "SIGP stop" },
  { 0x06, "SIGP restart" },
  { 0x09, "SIGP stop and store status" },
  { 0x0b, "SIGP initial cpu reset" },
  { 0x0c, "SIGP cpu reset" },
  { 0x0d, "SIGP set prefix" },
  { 0x0e, "SIGP store status at address" },
  { 0x12, "SIGP set architecture" },
  { 0x13, "SIGP conditional emergency signal" },
  { 0x15, "SIGP sense running" },
  { 0x16, "SIGP set multithreading" },
  { 0x17, "SIGP store additional status at address" },
  { 0 },
};

static const KvsCode program_checks[] = {
  { 0x01, "Prog Operation" },
  { 0x02, "Prog Privileged Operation" },
  { 0x03, "Prog Execute" },
  { 0x04, "Prog Protection" },
  { 0x05, "Prog Addressing" },
  { 0x06, "Prog Specification" },
  { 0x07, "Prog Data" },
  { 0x10, "Prog Segment translation" },
  { 0x11, "Prog Page translation" },
  { 0x13, "Prog Special operation" },
  { 0x15, "Prog Operand" },
  { 0x40, "Prog Monitor event" },
  { 0x80, "Prog PER event" },
  { 0 },
};

static const struct
{
  const char *event;
  const char *field;
  const KvsCode *codes;
  const char *prefix; /* keeps the unnamed codes of different spaces apart */
  const char *label;  /* for codes that have none of their own */
} spaces[] = {
  { .event = "kvm_s390_sie_exit", .field = "icptcode", .codes = intercepts, .prefix = "" },
  { .event = "kvm_s390_intercept_instruction",
    .field = "instruction",
    .codes = instructions,
    .prefix = "Instruction ",
    .label = "instruction to emulate" },
  { .event = "kvm_s390_handle_diag",
    .field = "code",
    .codes = diagnoses,
    .prefix = "DIAG ",
    .label = "hypercall" },
  { .event = "kvm_s390_handle_sigp",
    .field = "order_code",
    .codes = sigp_orders,
    .prefix = "SIGP ",
    .label = "signal to another vCPU" },
  { .event = "kvm_s390_intercept_prog",
    .field = "code",
    .codes = program_checks,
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
  const char *name = kvs_code_get_name (program_checks, code);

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
  else
    kvs_describe_common (key, description);
}

static void
explain_exit (KvsExplanation *self, const KvsRawEvent *event)
{
  const guint64 mask = kvs_raw_event_get (event, "pswmask");

  if (mask != KVS_ABSENT)
    kvs_explain_guest_mode (self, kvs_get_bit (mask, PSW_PROBLEM_STATE));
}

static void
explain_instruction (KvsExplanation *self, const KvsRawEvent *event)
{
  /* The instruction stands at the top of the field, and its first two bits give its length. */
  static const guint lengths[] = { 2, 4, 4, 6 };
  const guint64 instruction = kvs_raw_event_get (event, "instruction");
  const guint length = lengths[kvs_get_bits (instruction, 63, 62)];

  if (instruction != KVS_ABSENT)
    kvs_explain_hex (self, _ ("Instruction"), instruction >> (64 - 8 * length));
}

static void
explain_sigp (KvsExplanation *self, const KvsRawEvent *event)
{
  const guint64 target = kvs_raw_event_get (event, "cpu_addr");

  if (target != KVS_ABSENT)
    kvs_explain_printf (self, _ ("Target"), _ ("vCPU %u"), (guint) target);
  kvs_explain_hex (self, _ ("Value"), kvs_raw_event_get (event, "parameter"));
}

static const KvsExplainer explainers[] = {
  { .event = "kvm_s390_sie_exit", .explain = explain_exit },
  { .event = "kvm_s390_intercept_instruction", .explain = explain_instruction },
  { .event = "kvm_s390_handle_sigp", .explain = explain_sigp },
  { 0 },
};

const KvsArch kvs_arch_s390 = {
  .name = "s390",
  .title = "s390",
  .probes = probes,
  .n_probes = G_N_ELEMENTS (probes),
  .text_events = text_events,
  .explainers = explainers,
  .describe = describe,
};
