#pragma once

#include "base/job.h"

/* kvmscope-helper, the child process in which libtraceevent and libtracecmd run: both crash on
 * damaged input. It is started as "kvmscope-helper MODE ARGUMENT...", and the two sides exchange
 * GVariants over a socket. */
typedef struct _KvsHelper KvsHelper;

/* The child's end of the socket, and the file that it was handed. */
#define KVS_HELPER_SOCKET_FD 3
#define KVS_HELPER_FILE_FD 4

/* @arguments is NULL-terminated and begins with the mode. @file_fd may be -1. */
KvsHelper *kvs_helper_start (const char *const *arguments, int file_fd, GError **error);
/* Ends the process. */
void kvs_helper_free (KvsHelper *helper);
int kvs_helper_get_socket (const KvsHelper *helper);

/* Consumes a floating @message. FALSE if the other side is gone. */
gboolean kvs_message_send (int socket_fd, GVariant *message);
/* NULL if the other side is gone or silent for @timeout_ms (-1: no limit), or @job is cancelled. */
GVariant *kvs_message_receive (int socket_fd, const char *type, int timeout_ms, KvsJob *job);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsHelper, kvs_helper_free)
