/* An example plugin: spells out the signature that an x86 guest reads from CPUID leaf 0x40000000.
 *
 *   cc -shared -fPIC -o hypervisor.so hypervisor.c $(pkg-config --cflags libtraceevent)
 *   kvmscope-cli events --plugin hypervisor.so --event kvm_cpuid
 */
#include <event-parse.h>

#define SIGNATURE_LEAF 0x40000000

int TEP_PLUGIN_LOADER (struct tep_handle *tep);

/* Returns 1 to get the default text. */
static int
show_signature (struct trace_seq *text, struct tep_record *record, struct tep_event *event,
                void *context)
{
  static const char *const registers[] = { "rbx", "rcx", "rdx" };
  char signature[13] = "";
  unsigned long long value;

  if (tep_get_field_val (text, event, "function", record, &value, 0) < 0 || value != SIGNATURE_LEAF)
    return 1;
  for (int i = 0; i < 12; i++)
    {
      if (tep_get_field_val (text, event, registers[i / 4], record, &value, 0) < 0)
        return 1;
      signature[i] = (char) (value >> i % 4 * 8);
    }
  trace_seq_printf (text, "the hypervisor is %s", signature);
  return 0;
}

int
TEP_PLUGIN_LOADER (struct tep_handle *tep)
{
  return tep_register_event_handler (tep, -1, "kvm", "kvm_cpuid", show_signature, NULL);
}
