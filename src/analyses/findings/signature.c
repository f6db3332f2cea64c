#include "analyses/findings/signature.h"

gboolean
kvs_name_matches (const char *pattern, const KvsSurvey *survey, const char *name)
{
  return !pattern || kvs_name_matcher_match (survey->name_matcher, pattern, name ? name : "");
}

/* A pasted trace may spell a reason as trace-cmd's plugin, or an old kernel, does. */
static gboolean
has_reason (const KvsSignature *signature, const KvsSurvey *survey, const KvsDescription *reason)
{
  return kvs_name_matches (signature->reason, survey, reason->name) ||
         (reason->alias && kvs_name_matches (signature->reason, survey, reason->alias));
}

/* Our own name for a device counts, and so does the one from the user's file. */
static gboolean
has_device (const KvsSignature *signature, const KvsSurvey *survey, const KvsTerm *detail)
{
  const KvsNames *names = survey->query->names;

  return kvs_name_matches (signature->device, survey, detail->description.device) ||
         (names &&
          kvs_name_matches (signature->device, survey, kvs_names_get_device (names, detail)));
}

gboolean
kvs_signature_matches (const KvsSignature *signature, const KvsSurvey *survey,
                       const KvsClass *class)
{
  const KvsTerm *detail = kvs_trace_get_term (survey->trace, class->detail);

  return signature->is_nested == (class->level != KVS_LEVEL_L1) &&
         has_reason (signature, survey,
                     &kvs_trace_get_term (survey->trace, class->reason)->description) &&
         has_device (signature, survey, detail) &&
         kvs_name_matches (signature->label, survey, detail->description.label) &&
         kvs_name_matches (signature->detail, survey, detail->description.name);
}

static gboolean
is_empty (const KvsSignature *signature)
{
  return !signature->reason && !signature->detail && !signature->label && !signature->device &&
         !signature->is_nested;
}

gboolean
kvs_signatures_match (const KvsSignature *signatures, const KvsSurvey *survey,
                      const KvsClass *class)
{
  for (const KvsSignature *signature = signatures; !is_empty (signature); signature++)
    if (kvs_signature_matches (signature, survey, class))
      return TRUE;
  return FALSE;
}
