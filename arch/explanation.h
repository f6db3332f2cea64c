#pragma once

#include "arch/descriptor.h"

#include <glib/gi18n.h>

/* What the explainers of the architectures build a KvsExplanation with. */

typedef struct
{
  const KvsFormat *format;
  const guint8 *data;
  gsize size;
  gboolean big_endian;
} KvsRawEvent;

/* A list of these ends with a NULL event. */
struct _KvsExplainer
{
  const char *event;
  void (*explain) (KvsExplanation *explanation, const KvsRawEvent *event);
};

struct _KvsExplanation
{
  const KvsArch *arch;
  KvsNaming naming;
  GArray *rows;
  /* An exit's explainer may leave its reason here, for those of the events that follow. */
  KvsKey reason;
};

/* The explainers of KVM's common events. */
extern const KvsExplainer kvs_common_explainers[];

/* Returns KVS_ABSENT if the event has no such number. */
guint64 kvs_raw_event_get (const KvsRawEvent *event, const char *field);

/* Each of these does nothing if a row has the translated @title already. Those that take a number
 * also do nothing if it is KVS_ABSENT. */
void kvs_explain_printf (KvsExplanation *self, const char *title, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
void kvs_explain_text (KvsExplanation *self, const char *title, const char *text);
void kvs_explain_hex (KvsExplanation *self, const char *title, guint64 value);
/* Gives @number in hexadecimal, after the label of @key if it has one. */
void kvs_explain_labelled (KvsExplanation *self, const char *title, KvsKey key, guint64 number);
/* Gives the name of @key, and then its label if it has one. */
void kvs_explain_named (KvsExplanation *self, const char *title, KvsKey key);
void kvs_explain_size (KvsExplanation *self, guint64 bytes);
void kvs_explain_access (KvsExplanation *self, KvsAccess access);
void kvs_explain_guest_mode (KvsExplanation *self, gboolean is_user);

static inline void
kvs_explain_direction (KvsExplanation *self, gboolean is_write)
{
  kvs_explain_access (self, is_write ? KVS_ACCESS_WRITE : KVS_ACCESS_READ);
}
