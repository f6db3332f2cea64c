/* Prints test:step, but crashes on step 2 and never returns from test:stall. */
#include <event-parse.h>
#include <signal.h>
#include <unistd.h>

int TEP_PLUGIN_LOADER (struct tep_handle *tep);

static int
show_step (struct trace_seq *text, struct tep_record *record, struct tep_event *event,
           void *context)
{
  unsigned long long step = 0;

  tep_get_field_val (text, event, "step", record, &step, 0);
  if (step == 2)
    raise (SIGKILL);
  trace_seq_printf (text, "plugin-%llu", step);
  return 0;
}

static int
stall (struct trace_seq *text, struct tep_record *record, struct tep_event *event, void *context)
{
  return pause ();
}

int
TEP_PLUGIN_LOADER (struct tep_handle *tep)
{
  tep_register_event_handler (tep, -1, "test", "step", show_step, NULL);
  return tep_register_event_handler (tep, -1, "test", "stall", stall, NULL);
}
