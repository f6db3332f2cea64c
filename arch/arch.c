#include "arch/descriptor.h"

const KvsArch *const kvs_architectures[] = {
  &kvs_arch_x86,   &kvs_arch_arm64,     &kvs_arch_ppc, &kvs_arch_s390,
  &kvs_arch_riscv, &kvs_arch_loongarch, NULL,
};

static void
add_text_events (GPtrArray *all, const KvsTextEvent *events)
{
  for (; events->name; events++)
    g_ptr_array_add (all, (gpointer) events);
}

static gpointer
collect_grammar (gpointer grammar_pointer)
{
  KvsTextGrammar *grammar = grammar_pointer;
  GPtrArray *events = g_ptr_array_new ();

  for (const KvsArch *const *arch = kvs_architectures; *arch; arch++)
    add_text_events (events, (*arch)->text_events);
  add_text_events (events, kvs_common_text_events);
  grammar->n_events = events->len;
  grammar->events = (const KvsTextEvent *const *) g_ptr_array_free (events, FALSE);
  return grammar;
}

const KvsTextGrammar *
kvs_arch_get_text_grammar (void)
{
  static KvsTextGrammar grammar = { .actor_field = "vcpu_id" };
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, collect_grammar, &grammar);
}
