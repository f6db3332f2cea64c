/* Makes system calls fail for the rest of this process, and in its children. Use it after fork ().
 */
#pragma once

#include <glib.h>

/* No file system has O_TMPFILE, as NFS has not. */
void kvs_test_refuse_unnamed_files (void);
/* A pread () that starts at an offset from START up to END fails with EIO, as on a bad disk. */
void kvs_test_fail_reads (guint32 start, guint32 end);
