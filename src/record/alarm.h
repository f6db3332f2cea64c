#pragma once

#include "record/instance.h"

/* Has the kernel time every exit with two triggers, and tell only of the slow ones. */
typedef struct _KvsAlarm KvsAlarm;

typedef struct
{
  gint32 tid;
  gint64 start; /* On the clock of a KvsInstance. */
  guint64 duration;
} KvsSlowExit;

/* Fails, and says why, where the kernel or the architecture cannot do it. */
gboolean kvs_alarm_check_support (const char *tracefs, GError **error);

/* Puts the triggers on the events of @instance, and frees that instance with itself. It takes it
 * even if it fails. */
KvsAlarm *kvs_alarm_new (const KvsHost *host, const char *tracefs, KvsInstance *instance,
                         guint64 limit, GError **error);
void kvs_alarm_free (KvsAlarm *self);

/* It is readable once there has been a slow exit. */
int kvs_alarm_get_fd (const KvsAlarm *self);
/* Takes the next slow exit, if there is one. */
gboolean kvs_alarm_read (KvsAlarm *self, KvsSlowExit *exit);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsAlarm, kvs_alarm_free)
