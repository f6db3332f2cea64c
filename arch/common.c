/* The events of KVM's common code, and the keys that all architectures share. */

#include "arch/descriptor.h"

/* Why KVM_RUN returned: KVM_EXIT_* of <linux/kvm.h>. */
enum
{
  RUN_SHUTDOWN = 8,
  RUN_FAIL_ENTRY = 9,
  RUN_INTERNAL_ERROR = 17,
  RUN_ARM_NISV = 28,
  RUN_MEMORY_FAULT = 39,
};

/* Linux's numbers, which are those of the traced host. */
enum
{
  LINUX_EINTR = 4,
  LINUX_EAGAIN = 11,
  LINUX_EFAULT = 14,
  LINUX_MAX_ERRNO = 4095,
};

KvsRole
kvs_classify_mmio (const guint64 *fields, KvsKey *key)
{
  if (fields[1] == KVS_MMIO_WRITE)
    return KVS_ROLE_ACCESS;
  key->kind = KVS_KEY_MMIO_READ;
  if (fields[1] == KVS_MMIO_READ_DONE)
    return KVS_ROLE_READ_DONE;
  return fields[1] == KVS_MMIO_READ_PENDING ? KVS_ROLE_DETAIL : KVS_ROLE_NONE;
}

static KvsRole
classify_run_error (guint64 error, guint64 reason, KvsKey *key)
{
  /* A confidential guest makes memory private or shared through EFAULT, and then runs on. Only the
   * reason tells that from a real fault, and text does not have it. */
  gboolean may_be_conversion =
      error == LINUX_EFAULT && (reason == RUN_MEMORY_FAULT || reason == KVS_ABSENT);

  if (error == LINUX_EINTR || error == LINUX_EAGAIN || error > LINUX_MAX_ERRNO || may_be_conversion)
    return KVS_ROLE_NONE;
  return kvs_set_ending (key, KVS_ENDING_INTERNAL_ERROR, KVS_ENDING_CODE_FIRST_ERRNO + error);
}

KvsRole
kvs_classify_userspace_ending (const guint64 *fields, KvsKey *key)
{
  const guint64 reason = fields[0], result = fields[1], printed_error = fields[2];

  if (result == KVS_ABSENT)
    return classify_run_error (printed_error, reason, key);
  if ((gint32) result < 0)
    return classify_run_error (-(guint32) result, reason, key);

  switch (reason)
    {
    case RUN_SHUTDOWN:
      return kvs_set_ending (key, KVS_ENDING_SHUTDOWN, KVS_ENDING_CODE_PLAIN);
    case RUN_FAIL_ENTRY:
      return kvs_set_ending (key, KVS_ENDING_FAILED_ENTRY, KVS_ENDING_CODE_PLAIN);
    case RUN_INTERNAL_ERROR:
      return kvs_set_ending (key, KVS_ENDING_INTERNAL_ERROR, KVS_ENDING_CODE_PLAIN);
    case RUN_ARM_NISV:
      return kvs_set_ending (key, KVS_ENDING_FAILED_EMULATION, KVS_ENDING_CODE_PLAIN);
    default:
      return KVS_ROLE_NONE;
    }
}

static void
describe_ending (guint64 value, KvsDescription *description)
{
  static const KvsCode endings[] = {
    { .value = KVS_ENDING_INJECTED_EXCEPTION,
      .name = "injected exception",
      .label = "KVM raised an exception in the guest" },
    { .value = KVS_ENDING_FAILED_EMULATION,
      .name = "failed emulation",
      .label = "KVM could not emulate the instruction" },
    { .value = KVS_ENDING_FAILED_ENTRY,
      .name = "failed entry",
      .label = "the CPU refused to enter the guest" },
    { .value = KVS_ENDING_SHUTDOWN,
      .name = "shutdown",
      .label = "the guest's CPU stopped, as after a triple fault" },
    { .value = KVS_ENDING_INTERNAL_ERROR,
      .name = "internal error",
      .label = "KVM could not continue the guest" },
    { 0 },
  };
  const KvsEnding ending = kvs_ending_from_value (value);
  const guint32 code = kvs_ending_get_code (value);

  kvs_describe_code (NULL, endings, ending, description);
  if (!kvs_ending_is_fatal (ending) || code == KVS_ENDING_CODE_PLAIN)
    return;
  g_free (description->label);
  description->label =
      code == KVS_ENDING_CODE_NESTED
          ? g_strdup ("KVM refused to enter a nested guest")
          : g_strdup_printf ("KVM_RUN failed with error %u", code - KVS_ENDING_CODE_FIRST_ERRNO);
}

void
kvs_describe_common (KvsKey key, KvsDescription *description)
{
  static const KvsCode faults[] = {
    { .value = KVS_ACCESS_READ, .name = "read", .label = "fault on a read" },
    { .value = KVS_ACCESS_WRITE, .name = "write", .label = "fault on a write" },
    { .value = KVS_ACCESS_EXECUTE, .name = "execute", .label = "fault on an instruction fetch" },
    { 0 },
  };

  if (key.kind == KVS_KEY_ENDING)
    describe_ending (key.value, description);
  else if (key.kind == KVS_DETAIL_FAULT)
    {
      kvs_describe_code (NULL, faults, key.value, description);
      description->device = "guest memory";
    }
  else if (kvs_key_is_mmio (key))
    kvs_describe_mmio_page (key.value, description);
}
