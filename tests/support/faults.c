#include "faults.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define LOAD(offset) BPF_STMT (BPF_LD | BPF_W | BPF_ABS, (offset))
#define LOAD_CALL LOAD (offsetof (struct seccomp_data, nr))
/* The lower half of an argument. */
#define LOAD_ARGUMENT(n)                                                                           \
  LOAD (offsetof (struct seccomp_data, args[n]) + (G_BYTE_ORDER == G_BIG_ENDIAN ? 4 : 0))
#define FAIL_WITH(code) BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (code))
#define ALLOW BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

static void
install (struct sock_filter *filter, gushort length)
{
  const struct sock_fprog program = { .len = length, .filter = filter };

  g_assert_no_errno (prctl (PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
  g_assert_no_errno (prctl (PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
}

void
kvs_test_refuse_unnamed_files (void)
{
  struct sock_filter filter[] = {
    LOAD_CALL,
    BPF_JUMP (BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 3),
    LOAD_ARGUMENT (2),
    BPF_JUMP (BPF_JMP | BPF_JSET | BPF_K, O_TMPFILE & ~O_DIRECTORY, 0, 1),
    FAIL_WITH (EOPNOTSUPP),
    ALLOW,
  };

  install (filter, G_N_ELEMENTS (filter));
  g_assert_cmpint (open (".", O_TMPFILE | O_WRONLY, 0600), ==, -1);
  g_assert_cmpint (errno, ==, EOPNOTSUPP);
}

void
kvs_test_fail_reads (guint32 start, guint32 end)
{
  struct sock_filter filter[] = {
    LOAD_CALL,
    BPF_JUMP (BPF_JMP | BPF_JEQ | BPF_K, SYS_pread64, 0, 4),
    LOAD_ARGUMENT (3),
    BPF_JUMP (BPF_JMP | BPF_JGE | BPF_K, start, 0, 2),
    BPF_JUMP (BPF_JMP | BPF_JGE | BPF_K, end, 1, 0),
    FAIL_WITH (EIO),
    ALLOW,
  };

  install (filter, G_N_ELEMENTS (filter));
}
