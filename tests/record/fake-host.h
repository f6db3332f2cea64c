/* Folders that stand for /proc and /sys, so that no test here touches the machine's own tracing. */
#pragma once

#include "record/host.h"

/* An x86 host with KVM loaded and no processes. It replaces the one before. */
const KvsHost *fake_host_new (void);

/* @relative is below the host's root, such as "proc/meminfo". */
const char *fake_host_path (const char *relative);
void fake_host_write (const char *relative, const char *text);
/* @event is SYSTEM:EVENT. */
void fake_host_add_event (const char *event);
void fake_host_remove (const char *relative);

/* The first thread of a process comes first, with @cmdline's arguments separated by "|". */
void fake_host_add_thread (gint32 pid, gint32 tid, const char *comm, const char *cmdline);
