#include "base/error.h"

/* G_DEFINE_QUARK () would keep it in a variable that threads write without a lock. */
GQuark
kvs_error_quark (void)
{
  return g_quark_from_static_string ("kvs_error");
}

void
kvs_set_error (GError **error, KvsError code, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_propagate_error (error, g_error_new_valist (KVS_ERROR, code, format, args));
  va_end (args);
}
