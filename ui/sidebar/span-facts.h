#pragma once

#include "query/spans.h"
#include "ui/sidebar/causes.h"
#include "ui/state/view-state.h"
#include "ui/widgets/facts.h"

/* The sections of the details pane. Each adds its rows about one span to a grid of facts. */

typedef struct
{
  KvsViewState *state;
  KvsTrace *trace;
  KvsSpanRef ref;
  KvsSpanDetails details;
} KvsSelectedSpan;

/* What it was, when and where. */
void kvs_add_span_facts (KvsFacts *facts, const KvsSelectedSpan *span);
/* Where its time went, or why an interrupt was late. @span must outlive the rows. */
void kvs_add_span_parts (KvsFacts *facts, const KvsSelectedSpan *span);
/* Who held the CPU, and which of the host's handlers ran. */
void kvs_add_host_causes (KvsFacts *facts, const KvsSelectedSpan *span, const KvsCauses *causes);

/* Who sent an interrupt, and by which way. */
void kvs_add_sender_facts (KvsFacts *facts, const KvsSelectedSpan *interrupt);
/* The interrupts that an exit sent, and those that its entry delivered. */
void kvs_add_related_interrupts (KvsFacts *facts, const KvsSelectedSpan *span);

/* Adds a link with plain @text, which selects @target and brings it into view. */
void kvs_add_span_link (KvsFacts *facts, KvsViewState *state, KvsSpanRef target, const char *text);
