#include "cli/top-screen.h"

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"

#include <curses.h>
#include <errno.h>
#include <glib-unix.h>
#include <glib/gi18n.h>
#include <inttypes.h>
#include <sys/ioctl.h>
#include <termios.h>

#define MIN_NAME_WIDTH 20
#define MAX_NAME_WIDTH 40
#define MAX_FINDING_LINES 3
#define N_LINES_ABOVE 2
#define KEY_ESCAPE 27
#define KEY_DELETE 127
#define ESCAPE_DELAY_MS 50

/* A terminal of 80 columns has room for all but the last two. */
static const struct
{
  const char *name;
  const char *title;
  int width;
} fields[] = {
  { .name = "name", .title = N_ ("Name") },
  { .name = "rate", .title = N_ ("Exits/s"), .width = 9 },
  { .name = "mean_ns", .title = N_ ("Mean"), .width = 8 },
  { .name = "p99_ns", .title = N_ ("p99"), .width = 8 },
  { .name = "max_ns", .title = N_ ("Max"), .width = 8 },
  { .name = "open_ns", .title = N_ ("Open"), .width = 8 },
  { .name = "guest_pct", .title = N_ ("Guest%"), .width = 7 },
  { .name = "exit_pct", .title = N_ ("Exit%"), .width = 6 },
  { .name = "preempted_pct", .title = N_ ("Wait%"), .width = 6 },
  { .name = "idle_pct", .title = N_ ("Idle%"), .width = 6 },
  { .name = "total_ns", .title = N_ ("Total"), .width = 9 },
};

/* These end the program at once, so their handler has to give the terminal back. */
static const int fatal_signals[] = { SIGQUIT, SIGABRT, SIGSEGV, SIGBUS,  SIGFPE,
                                     SIGILL,  SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU };

static struct
{
  struct termios modes;
  char sequence[128];
} rescue;

struct _KvsTopScreen
{
  char *title;
  void (*quit) (gpointer user_data);
  gpointer user_data;
  FILE *keyboard;
  SCREEN *terminal;
  guint sources[2];
  struct sigaction old_actions[G_N_ELEMENTS (fatal_signals)];

  KvsTopView *view;
  KvsTopView *held_back; /* The latest that came during a pause. */
  guint64 n_lost;
  GArray *lines;
  guint n_fields; /* Those that fit. */

  guint sort_field;
  gboolean reverse;
  GString *filter;
  GHashTable *toggled;
  char *selected_id;
  int selected;
  int first_line;
  gboolean is_typing;
  gboolean is_paused;
  gboolean has_ended;
};

/* Writes @text into @width cells from @x, on their right side if @width is negative. */
static void
put (int y, int x, int width, const char *text)
{
  g_autofree char *fitted = (int) kvs_text_width (text) > ABS (width)
                                ? kvs_text_ellipsize (text, ABS (width))
                                : g_strdup (text);
  g_autofree char *local = NULL;
  const char *charset;

  if (width < 0)
    x += -width - (int) kvs_text_width (fitted);
  if (!g_get_charset (&charset))
    {
      GString *plain = g_string_new (fitted);

      g_string_replace (plain, "µ", "u", 0);
      g_string_replace (plain, "…", "~", 0);
      local = g_convert_with_fallback (plain->str, -1, charset, "UTF-8", "?", NULL, NULL, NULL);
      g_string_free (plain, TRUE);
    }
  mvaddstr (y, x, local ? local : fitted);
}

static char *
format_cell (const KvsTopLine *line, const char *name)
{
  const int column = kvs_table_find_column (line->table, name);
  const KvsCell *cell = column >= 0 ? kvs_table_get_cell (line->table, line->row, column) : NULL;
  KvsColumnType type;

  if (!cell || cell->state != KVS_CELL_SET)
    return g_strdup ("");
  type = kvs_table_get_column (line->table, column)->type;
  if (type == KVS_COLUMN_DURATION)
    return kvs_format_duration (cell->integer, FALSE);
  return g_strdup_printf (type == KVS_COLUMN_PERCENT || cell->real < 10 ? "%.1f" : "%.0f",
                          cell->real);
}

/* Chooses the fields that fit, and returns the room that is left for the names. */
static int
lay_out (KvsTopScreen *self)
{
  int room = COLS;

  for (self->n_fields = 1; self->n_fields < G_N_ELEMENTS (fields) &&
                           room - fields[self->n_fields].width >= MIN_NAME_WIDTH;
       self->n_fields++)
    room -= fields[self->n_fields].width;
  return MIN (room, MAX_NAME_WIDTH);
}

static void
draw_titles (const KvsTopScreen *self, int name_width)
{
  attrset (A_REVERSE);
  mvhline (1, 0, ' ' | A_REVERSE, COLS);
  for (guint i = 0, x = 0; i < self->n_fields; x += i ? fields[i].width : name_width, i++)
    {
      attrset (A_REVERSE | (i == self->sort_field ? A_BOLD | A_UNDERLINE : 0));
      put (1, (int) x, i ? -fields[i].width : name_width, _ (fields[i].title));
    }
}

static void
draw_line (const KvsTopScreen *self, int index, int name_width)
{
  const KvsTopLine *line = &g_array_index (self->lines, KvsTopLine, index);
  const KvsIntervalRow *row = kvs_table_get_row_data (line->table, line->row);
  const int y = N_LINES_ABOVE + index - self->first_line;
  const int depth = __builtin_popcount (line->keys);
  const attr_t look = index == self->selected        ? A_REVERSE
                      : line->keys == KVS_ROWS_BY_VM ? A_BOLD
                      : row->is_idle                 ? A_DIM
                                                     : A_NORMAL;
  g_autofree char *name = g_strdup_printf (
      "%*s%c %s", depth, "", line->keys & KVS_ROWS_BY_REASON ? ' ' : (line->is_open ? '-' : '+'),
      line->name);

  attrset (look);
  mvhline (y, 0, ' ' | look, COLS);
  put (y, 0, name_width, name);
  for (guint i = 1, x = name_width; i < self->n_fields; x += fields[i++].width)
    {
      g_autofree char *text = format_cell (line, fields[i].name);

      put (y, (int) x + 1, 1 - fields[i].width, text);
    }
}

static void
draw_heading (const KvsTopScreen *self)
{
  g_autoptr (GString) text = g_string_new (self->title);

  if (self->view)
    {
      const gint64 ms = self->view->range.to / 1000000;

      g_string_append_printf (text, _ ("  at %" PRId64 ".%03d s  VMs: %u  vCPUs: %u"), ms / 1000,
                              (int) ABS (ms % 1000),
                              kvs_table_get_n_rows (self->view->tables[KVS_ROWS_BY_VM]),
                              kvs_table_get_n_rows (self->view->tables[KVS_ROWS_BY_VCPU]));
    }
  if (self->n_lost > 0)
    g_string_append_printf (text, _ ("  Lost events: %" PRIu64), self->n_lost);
  if (self->is_paused || self->has_ended)
    g_string_append_printf (text, "  %s", self->is_paused ? _ ("PAUSED") : _ ("ENDED"));
  attrset (A_BOLD);
  put (0, 0, COLS, text->str);
}

static void
draw_keys (const KvsTopScreen *self)
{
  g_autofree char *filter = kvs_text_for_display (self->filter->str);
  g_autofree char *text = NULL;

  if (self->is_typing)
    text = g_strdup_printf (_ ("Filter: %s_"), filter);
  else if (*filter)
    text = g_strdup_printf (_ ("Filter: %s  (Esc clears it)"), filter);
  else
    text = g_strdup_printf (_ ("Enter open  s sort (%s)  r reverse  / filter  p pause  q quit"),
                            _ (fields[self->sort_field].title));
  attrset (A_NORMAL);
  put (LINES - 1, 0, COLS - 1, text);
}

static guint
count_finding_lines (const KvsTopScreen *self)
{
  return self->view ? MIN (self->view->findings->len, MIN (MAX_FINDING_LINES, LINES / 6)) : 0;
}

static int
count_room (const KvsTopScreen *self)
{
  return MAX (LINES - N_LINES_ABOVE - 1 - (int) count_finding_lines (self), 1);
}

static void
draw (KvsTopScreen *self)
{
  const int name_width = lay_out (self), room = count_room (self);
  const int n_lines = self->lines ? (int) self->lines->len : 0;
  const guint n_findings = count_finding_lines (self);

  self->first_line = CLAMP (MIN (self->first_line, n_lines - room),
                            MAX (self->selected - room + 1, 0), self->selected);
  attrset (A_NORMAL);
  erase ();
  draw_heading (self);
  draw_titles (self, name_width);
  for (int i = self->first_line; i < MIN (n_lines, self->first_line + room); i++)
    draw_line (self, i, name_width);
  attrset (A_NORMAL);
  if (n_lines == 0)
    put (N_LINES_ABOVE, 0, COLS,
         !self->view         ? _ ("Waiting for the first interval to end.")
         : self->filter->len ? _ ("Nothing matches the filter.")
                             : _ ("No vCPU has entered or left its guest."));
  attrset (A_BOLD);
  for (guint i = 0; self->view && i < n_findings; i++)
    put (LINES - 1 - (int) (n_findings - i), 0, COLS, self->view->findings->pdata[i]);
  draw_keys (self);
  refresh ();
}

static void
select_line (KvsTopScreen *self, int index)
{
  const int n_lines = self->lines ? (int) self->lines->len : 0;

  self->selected = CLAMP (index, 0, MAX (n_lines - 1, 0));
  g_free (self->selected_id);
  self->selected_id =
      n_lines ? g_strdup (g_array_index (self->lines, KvsTopLine, self->selected).id) : NULL;
}

/* The selection stays on its row, wherever that has moved. */
static void
arrange (KvsTopScreen *self)
{
  g_autofree char *filter = g_utf8_make_valid (self->filter->str, -1);
  const KvsTopArrangement arrangement = { .sort = fields[self->sort_field].name,
                                          .reverse = self->reverse,
                                          .filter = filter,
                                          .toggled = self->toggled };

  if (!self->view)
    return;
  g_clear_pointer (&self->lines, g_array_unref);
  self->lines = kvs_top_view_arrange (self->view, &arrangement);
  self->selected = MIN (self->selected, MAX ((int) self->lines->len - 1, 0));
  for (guint i = 0; i < self->lines->len; i++)
    if (g_strcmp0 (g_array_index (self->lines, KvsTopLine, i).id, self->selected_id) == 0)
      self->selected = (int) i;
}

static void
take_held_back_view (KvsTopScreen *self)
{
  if (self->is_paused || !self->held_back)
    return;
  g_clear_pointer (&self->view, kvs_top_view_free);
  self->view = g_steal_pointer (&self->held_back);
}

static void
toggle_line (KvsTopScreen *self, int key)
{
  const KvsTopLine *line;

  if (!self->lines || self->lines->len == 0)
    return;
  select_line (self, self->selected);
  line = &g_array_index (self->lines, KvsTopLine, self->selected);
  if (key == (line->is_open ? KEY_RIGHT : KEY_LEFT))
    return;
  if (!g_hash_table_remove (self->toggled, line->id))
    g_hash_table_add (self->toggled, g_strdup (line->id));
}

static void
type_key (KvsTopScreen *self, int key)
{
  GString *filter = self->filter;

  if (key == KEY_ESCAPE)
    g_string_truncate (filter, 0);
  if (key == KEY_ESCAPE || key == '\n' || key == KEY_ENTER)
    self->is_typing = FALSE;
  else if (key == KEY_BACKSPACE || key == KEY_DELETE || key == '\b')
    {
      const char *last = g_utf8_find_prev_char (filter->str, filter->str + filter->len);

      g_string_truncate (filter, last ? last - filter->str : 0);
    }
  else if (key >= ' ' && key <= G_MAXUINT8)
    g_string_append_c (filter, (char) key);
}

static void
press_key (KvsTopScreen *self, int key)
{
  switch (key)
    {
    case KEY_UP:
    case 'k':
      select_line (self, self->selected - 1);
      break;
    case KEY_DOWN:
    case 'j':
      select_line (self, self->selected + 1);
      break;
    case KEY_PPAGE:
    case KEY_NPAGE:
      select_line (self, self->selected + (key == KEY_NPAGE ? 1 : -1) * count_room (self));
      break;
    case KEY_HOME:
    case KEY_END:
      select_line (self, key == KEY_END ? G_MAXINT : 0);
      break;
    case '\n':
    case KEY_ENTER:
    case KEY_LEFT:
    case KEY_RIGHT:
      toggle_line (self, key);
      break;
    case 's':
    case 'S':
      self->sort_field =
          (self->sort_field + (key == 's' ? 1 : self->n_fields - 1)) % self->n_fields;
      break;
    case 'r':
      self->reverse = !self->reverse;
      break;
    case '/':
      self->is_typing = TRUE;
      break;
    case KEY_ESCAPE:
      g_string_truncate (self->filter, 0);
      break;
    case 'p':
    case ' ':
      self->is_paused = !self->is_paused;
      take_held_back_view (self);
      break;
    case 'q':
      self->quit (self->user_data);
      break;
    default:
      break;
    }
}

static gboolean
on_keys (int fd, GIOCondition condition, gpointer user_data)
{
  KvsTopScreen *self = user_data;

  if (condition & (G_IO_HUP | G_IO_ERR))
    self->quit (self->user_data);
  for (int key; (key = getch ()) != ERR; arrange (self))
    (self->is_typing ? type_key : press_key) (self, key);
  draw (self);
  return G_SOURCE_CONTINUE;
}

static gboolean
on_resized (gpointer self)
{
  struct winsize size;

  if (ioctl (STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0)
    resizeterm (size.ws_row, size.ws_col);
  draw (self);
  return G_SOURCE_CONTINUE;
}

static void
rescue_terminal (int signal_number)
{
  tcsetattr (STDOUT_FILENO, TCSANOW, &rescue.modes);
  if (write (STDOUT_FILENO, rescue.sequence, strlen (rescue.sequence)) < 0)
    errno = 0;
  (void) raise (signal_number);
}

static void
prepare_rescue (KvsTopScreen *self)
{
  static const char *const capabilities[] = { "sgr0", "cnorm", "rmkx", "rmcup" };
  const struct sigaction action = { .sa_handler = rescue_terminal, .sa_flags = SA_RESETHAND };

  rescue.sequence[0] = '\0';
  for (gsize i = 0; i < G_N_ELEMENTS (capabilities); i++)
    if (tigetstr (capabilities[i]))
      g_strlcat (rescue.sequence, tigetstr (capabilities[i]), sizeof rescue.sequence);
  for (gsize i = 0; i < G_N_ELEMENTS (fatal_signals); i++)
    sigaction (fatal_signals[i], &action, &self->old_actions[i]);
}

KvsTopScreen *
kvs_top_screen_new (const char *title, void (*quit) (gpointer user_data), gpointer user_data,
                    GError **error)
{
  /* Standard input may be the trace. */
  FILE *keyboard = fopen ("/dev/tty", "re");
  SCREEN *terminal;
  KvsTopScreen *self;

  tcgetattr (STDOUT_FILENO, &rescue.modes);
  terminal = keyboard ? newterm (NULL, stdout, keyboard) : NULL;
  if (!terminal)
    {
      g_clear_pointer (&keyboard, fclose);
      kvs_set_error (error, KVS_ERROR_FAILED,
                     _ ("Cannot use this terminal. Set TERM to its type, or give --format csv."));
      return NULL;
    }
  self = g_new (KvsTopScreen, 1);
  *self = (KvsTopScreen){
    .title = kvs_text_for_display (title),
    .quit = quit,
    .user_data = user_data,
    .keyboard = keyboard,
    .terminal = terminal,
    .sources = { g_unix_fd_add (fileno (keyboard), G_IO_IN, on_keys, self),
                 g_unix_signal_add (SIGWINCH, on_resized, self) },
    .sort_field = 1,
    .filter = g_string_new (NULL),
    .toggled = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
  };
  prepare_rescue (self);
  cbreak ();
  noecho ();
  keypad (stdscr, TRUE);
  nodelay (stdscr, TRUE);
  set_escdelay (ESCAPE_DELAY_MS);
  curs_set (0);
  draw (self);
  return self;
}

void
kvs_top_screen_free (KvsTopScreen *self)
{
  endwin ();
  delscreen (self->terminal);
  (void) fclose (self->keyboard);
  for (gsize i = 0; i < G_N_ELEMENTS (fatal_signals); i++)
    sigaction (fatal_signals[i], &self->old_actions[i], NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (self->sources); i++)
    g_source_remove (self->sources[i]);
  g_clear_pointer (&self->lines, g_array_unref);
  g_clear_pointer (&self->view, kvs_top_view_free);
  g_clear_pointer (&self->held_back, kvs_top_view_free);
  g_hash_table_unref (self->toggled);
  g_string_free (self->filter, TRUE);
  g_free (self->selected_id);
  g_free (self->title);
  g_free (self);
}

void
kvs_top_screen_show (KvsTopScreen *self, KvsTopView *view)
{
  g_clear_pointer (&self->held_back, kvs_top_view_free);
  self->held_back = view;
  self->n_lost += view->n_lost;
  take_held_back_view (self);
  arrange (self);
  draw (self);
}

gboolean
kvs_top_screen_is_paused (const KvsTopScreen *self)
{
  return self->is_paused;
}

void
kvs_top_screen_show_end (KvsTopScreen *self)
{
  self->has_ended = TRUE;
  draw (self);
}
