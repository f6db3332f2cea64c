/* A VM whose exits are known: vCPU n writes to port 0x3f8 COUNT + n times, then halts.
 *
 *   known-guest -name NAME N_VCPUS COUNT PAUSE_US [HALT_US]
 *
 * Each exit takes PAUSE_US. With HALT_US, the first halt takes that long and a second follows.
 * It creates the VM, reads standard input to its end, and only then starts the vCPU threads. Each
 * prints "NAME,PID,TID,VCPU,WRITES" before it runs. It runs only inside the emulated host. */
#include <err.h>
#include <fcntl.h>
#include <glib.h>
#include <linux/kvm.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define RAM_SIZE 0x1000
#define MAX_VCPUS 8
#define IOCTL(fd, request, argument) check (ioctl (fd, request, argument), #request)

/* Real mode. again: out %al, %dx; dec %ecx; jnz again; hlt; hlt */
static const guint8 code[] = { 0xee, 0x66, 0x49, 0x75, 0xfb, 0xf4, 0xf4 };

static int kvm, vm;
static const char *name;
static guint64 count, pause_us, halt_us;

static int
check (int result, const char *what)
{
  if (result < 0)
    err (1, "%s", what);
  return result;
}

static void *
map (gsize size, int fd)
{
  void *memory =
      mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0);

  if (memory == MAP_FAILED)
    err (1, "mmap");
  return memory;
}

static gpointer
run_vcpu (gpointer data)
{
  int id = GPOINTER_TO_INT (data), fd = IOCTL (vm, KVM_CREATE_VCPU, id);
  struct kvm_run *run = map (IOCTL (kvm, KVM_GET_VCPU_MMAP_SIZE, 0), fd);
  struct kvm_regs registers = { .rcx = count + id, .rdx = 0x3f8, .rflags = 2 };
  struct kvm_sregs segments;

  IOCTL (fd, KVM_GET_SREGS, &segments);
  segments.cs.base = segments.cs.selector = 0;
  IOCTL (fd, KVM_SET_SREGS, &segments);
  IOCTL (fd, KVM_SET_REGS, &registers);
  dprintf (STDOUT_FILENO, "%s,%d,%d,%d,%llu\n", name, getpid (), gettid (), id, registers.rcx);
  do
    {
      IOCTL (fd, KVM_RUN, 0);
      if (pause_us)
        g_usleep (pause_us);
    }
  while (run->exit_reason == KVM_EXIT_IO);
  if (run->exit_reason != KVM_EXIT_HLT)
    errx (1, "unexpected exit %u", run->exit_reason);
  if (halt_us)
    {
      g_usleep (halt_us);
      IOCTL (fd, KVM_RUN, 0);
    }
  return NULL;
}

int
main (int argc, char **argv)
{
  GThread *threads[MAX_VCPUS];
  guint64 n_vcpus;
  void *ram;

  if (argc < 6 || !g_ascii_string_to_unsigned (argv[3], 10, 1, MAX_VCPUS, &n_vcpus, NULL))
    errx (2, "usage: known-guest -name NAME N_VCPUS COUNT PAUSE_US [HALT_US]");
  name = argv[2];
  count = g_ascii_strtoull (argv[4], NULL, 10);
  pause_us = g_ascii_strtoull (argv[5], NULL, 10);
  halt_us = argc > 6 ? g_ascii_strtoull (argv[6], NULL, 10) : 0;

  kvm = check (open ("/dev/kvm", O_RDWR), "/dev/kvm");
  vm = IOCTL (kvm, KVM_CREATE_VM, 0);
  ram = memcpy (map (RAM_SIZE, -1), code, sizeof code);
  IOCTL (vm, KVM_SET_USER_MEMORY_REGION,
         (&(struct kvm_userspace_memory_region){ .memory_size = RAM_SIZE,
                                                 .userspace_addr = (guintptr) ram }));

  while (getchar () != EOF)
    continue;
  for (guint id = 0; id < n_vcpus; id++)
    {
      g_autofree char *thread_name = g_strdup_printf ("CPU %u/KVM", id);

      threads[id] = g_thread_new (thread_name, run_vcpu, GUINT_TO_POINTER (id));
    }
  for (guint id = 0; id < n_vcpus; id++)
    g_thread_join (threads[id]);
  return 0;
}
