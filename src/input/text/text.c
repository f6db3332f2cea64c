#include "input/text/text.h"

#include "base/error.h"

#include <glib/gi18n.h>

KvsReader *
kvs_text_open (const KvsSource *source, const KvsOpenOptions *options, KvsJob *job, GError **error)
{
  kvs_set_error (error, KVS_ERROR_UNREADABLE, _("This is neither a trace.dat nor a perf.data."));
  return NULL;
}
