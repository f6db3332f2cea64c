#include "analyses/c2c/binary.h"

#include <dlfcn.h>
#include <elfutils/libdw.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <unistd.h>

/* This uses libelf and libdw, and not libdwfl, which would ask debuginfod servers. Files are read
 * and not mapped, because a rebuild may shrink one. */

typedef struct
{
  guint64 start;
  guint64 size;
  guint64 reach; /* the greatest end of this symbol and those before it */
  const char *name;
  gboolean is_global;
} Symbol;

struct _KvsBinary
{
  int fd;
  Elf *elf;
  char *build_id;
  GArray *symbols; /* these two are read on first use */
  Dwarf *dwarf;
  gboolean tried_dwarf;
};

char *
kvs_format_build_id (const guint8 *bytes, gsize size)
{
  GString *text = g_string_new (NULL);

  for (gsize i = 0; i < size; i++)
    g_string_append_printf (text, "%02x", bytes[i]);
  return g_string_free (text, FALSE);
}

KvsBinary *
kvs_binary_open (const char *path)
{
  /* A recording also names devices, which merely opening could disturb. */
  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return NULL;

  g_autoptr (KvsBinary) binary = g_new0 (KvsBinary, 1);
  const void *build_id;

  elf_version (EV_CURRENT);
  binary->fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  binary->elf = elf_begin (binary->fd, ELF_C_READ, NULL);
  if (elf_kind (binary->elf) != ELF_K_ELF)
    return NULL;

  gssize size = dwelf_elf_gnu_build_id (binary->elf, &build_id);

  if (size > 0)
    binary->build_id = kvs_format_build_id (build_id, size);
  return g_steal_pointer (&binary);
}

void
kvs_binary_free (KvsBinary *binary)
{
  dwarf_end (binary->dwarf);
  elf_end (binary->elf);
  if (binary->fd >= 0)
    close (binary->fd);
  g_clear_pointer (&binary->symbols, g_array_unref);
  g_free (binary->build_id);
  g_free (binary);
}

const char *
kvs_binary_get_build_id (const KvsBinary *binary)
{
  return binary->build_id;
}

gboolean
kvs_binary_get_address (const KvsBinary *binary, guint64 offset, gboolean zeroed, guint64 *address)
{
  GElf_Phdr segment;
  gboolean found = FALSE;

  for (int i = 0; gelf_getphdr (binary->elf, i, &segment); i++)
    {
      guint64 inside = offset - segment.p_offset;

      if (segment.p_type != PT_LOAD || offset < segment.p_offset || inside >= segment.p_memsz ||
          (zeroed && inside < segment.p_filesz))
        continue;
      /* The zeros of one segment may share their offsets with the contents of the next. */
      *address = segment.p_vaddr + inside;
      found = TRUE;
      if (inside < segment.p_filesz)
        break;
    }
  return found;
}

/* Of two names for one address, the global one with fewer underscores comes last, and wins. */
static int
compare_symbols (gconstpointer a, gconstpointer b)
{
  const Symbol *left = a, *right = b;

  if (left->start != right->start)
    return left->start < right->start ? -1 : 1;
  if (left->is_global != right->is_global)
    return left->is_global - right->is_global;
  return (int) strspn (right->name, "_") - (int) strspn (left->name, "_");
}

static void
read_symbol_table (KvsBinary *binary, Elf_Scn *section, const GElf_Shdr *header)
{
  Elf_Data *data = elf_getdata (section, NULL);
  GElf_Sym entry;

  for (int i = 0; data && gelf_getsym (data, i, &entry); i++)
    {
      int type = GELF_ST_TYPE (entry.st_info);
      Symbol symbol = {
        .start = entry.st_value,
        .size = MIN (entry.st_size, G_MAXUINT64 - entry.st_value),
        .name = elf_strptr (binary->elf, header->sh_link, entry.st_name),
        .is_global = GELF_ST_BIND (entry.st_info) != STB_LOCAL,
      };

      if ((type == STT_FUNC || type == STT_OBJECT || type == STT_GNU_IFUNC) &&
          entry.st_shndx != SHN_UNDEF && symbol.size && symbol.name && *symbol.name)
        g_array_append_val (binary->symbols, symbol);
    }
}

static void
read_symbols (KvsBinary *binary)
{
  GElf_Shdr header;
  guint64 reach = 0;

  binary->symbols = g_array_new (FALSE, FALSE, sizeof (Symbol));
  for (Elf_Scn *section = NULL; (section = elf_nextscn (binary->elf, section));)
    if (gelf_getshdr (section, &header) &&
        (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
      read_symbol_table (binary, section, &header);
  g_array_sort (binary->symbols, compare_symbols);
  for (guint i = 0; i < binary->symbols->len; i++)
    {
      Symbol *symbol = &g_array_index (binary->symbols, Symbol, i);

      symbol->reach = reach = MAX (reach, symbol->start + symbol->size);
    }
}

typedef char *(*DemangleFunc) (const char *name, char *buffer, size_t *length, int *status);

/* The C++ library is borrowed where it is installed, and never required. */
static gpointer
find_demangler (gpointer data)
{
  void *library = dlopen ("libstdc++.so.6", RTLD_LAZY);

  return library ? dlsym (library, "__cxa_demangle") : NULL;
}

static char *
format_symbol (const char *name, guint64 offset)
{
  static GOnce once = G_ONCE_INIT;
  DemangleFunc demangle =
      g_str_has_prefix (name, "_Z") ? (DemangleFunc) g_once (&once, find_demangler, NULL) : NULL;
  int status;
  g_autofree char *demangled = demangle ? demangle (name, NULL, NULL, &status) : NULL;

  if (demangled)
    name = demangled;
  return offset ? g_strdup_printf ("%s+0x%" G_GINT64_MODIFIER "x", name, offset) : g_strdup (name);
}

char *
kvs_binary_find_symbol (KvsBinary *binary, guint64 address)
{
  if (!binary->symbols)
    read_symbols (binary);

  const Symbol *symbols = (gconstpointer) binary->symbols->data;
  guint low = 0, high = binary->symbols->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (symbols[middle].start <= address)
        low = middle + 1;
      else
        high = middle;
    }
  for (; low > 0 && symbols[low - 1].reach > address; low--)
    if (address - symbols[low - 1].start < symbols[low - 1].size)
      return format_symbol (symbols[low - 1].name, address - symbols[low - 1].start);
  return NULL;
}

static gboolean
find_unit (Dwarf *dwarf, guint64 address, Dwarf_Die *unit)
{
  if (dwarf_addrdie (dwarf, address, unit))
    return TRUE;
  /* Clang writes no index of addresses. */
  for (Dwarf_CU *at = NULL; dwarf_get_units (dwarf, at, &at, NULL, NULL, unit, NULL) == 0;)
    if (dwarf_haspc (unit, address) == 1)
      return TRUE;
  return FALSE;
}

char *
kvs_binary_find_source (KvsBinary *binary, guint64 address)
{
  Dwarf_Die unit;
  int number;

  if (!binary->tried_dwarf)
    binary->dwarf = dwarf_begin_elf (binary->elf, DWARF_C_READ, NULL);
  binary->tried_dwarf = TRUE;
  if (!binary->dwarf || !find_unit (binary->dwarf, address, &unit))
    return NULL;

  Dwarf_Line *line = dwarf_getsrc_die (&unit, address);
  const char *path = line ? dwarf_linesrc (line, NULL, NULL) : NULL;

  if (!path || dwarf_lineno (line, &number) != 0)
    return NULL;

  g_autofree char *file = g_path_get_basename (path);

  return g_strdup_printf ("%s:%d", file, number);
}
