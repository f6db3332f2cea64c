#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "helper/python/module.h"

/* Joins tracecmd.py to libtraceevent. All that can be written in Python is there. */

static struct tep_handle *handle;
static void (*report_failure) (guint type, const char *reason);
static PyObject *interface;

static void
release (PyObject *object)
{
  Py_DECREF (object);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PyObject, release)

/* For failures of tracecmd.py itself: it catches those of plugins. */
static char *
take_exception (void)
{
  g_autoptr (PyObject) type = NULL;
  g_autoptr (PyObject) value = NULL;
  g_autoptr (PyObject) traceback = NULL;
  g_autoptr (PyObject) text = NULL;
  const char *reason;

  PyErr_Fetch (&type, &value, &traceback);
  PyErr_NormalizeException (&type, &value, &traceback);
  text = PyObject_Repr (value);
  reason = text ? PyUnicode_AsUTF8 (text) : NULL;
  PyErr_Clear ();
  return g_strdup (reason ? reason : "?");
}

static int
call_handler (struct trace_seq *text, struct tep_record *record, struct tep_event *event,
              void *handler)
{
  g_autoptr (PyObject) result =
      PyObject_CallFunction (handler, "iy#Ki", event->id, record->data, (Py_ssize_t) record->size,
                             record->ts, record->cpu);
  const char *printed, *failure;
  int adds_default_text;

  if (!result || !PyArg_ParseTuple (result, "ypy", &printed, &adds_default_text, &failure))
    {
      g_autofree char *reason = take_exception ();

      report_failure (event->id, reason);
      return 1;
    }
  if (*failure)
    report_failure (event->id, failure);
  trace_seq_puts (text, printed);
  return adds_default_text;
}

static PyObject *
register_handler (PyObject *module, PyObject *arguments)
{
  const char *system, *name;
  PyObject *handler;

  if (!PyArg_ParseTuple (arguments, "zzO", &system, &name, &handler))
    return NULL;
  Py_INCREF (handler);
  tep_register_event_handler (handle, -1, system, name, call_handler, handler);
  Py_RETURN_NONE;
}

static gboolean
append_fields (PyObject *list, const struct tep_format_field *field)
{
  for (; field; field = field->next)
    {
      g_autoptr (PyObject) item = Py_BuildValue (
          "yiiiii", field->name, field->offset, field->size, !!(field->flags & TEP_FIELD_IS_ARRAY),
          !!(field->flags & TEP_FIELD_IS_DYNAMIC), !!(field->flags & TEP_FIELD_IS_RELATIVE));

      if (!item || PyList_Append (list, item) < 0)
        return FALSE;
    }
  return TRUE;
}

static PyObject *
describe_event (PyObject *module, PyObject *id)
{
  const struct tep_event *event = tep_find_event (handle, (int) PyLong_AsLong (id));
  g_autoptr (PyObject) common = PyList_New (0);
  g_autoptr (PyObject) own = PyList_New (0);

  if (!event)
    return PyErr_Format (PyExc_KeyError, "%R", id);
  if (!common || !own || !append_fields (common, event->format.common_fields) ||
      !append_fields (own, event->format.fields))
    return NULL;
  return Py_BuildValue ("yOO", event->name, common, own);
}

static PyObject *
find_comm (PyObject *module, PyObject *pid)
{
  return PyBytes_FromString (
      tep_data_comm_from_pid (handle, (int) PyLong_AsUnsignedLongMask (pid)));
}

static PyObject *
find_function (PyObject *module, PyObject *address)
{
  return Py_BuildValue ("y", tep_find_function (handle, PyLong_AsUnsignedLongLongMask (address)));
}

static PyObject *
is_big_endian (PyObject *module, PyObject *unused)
{
  return PyBool_FromLong (tep_is_file_bigendian (handle));
}

static PyObject *
create_bridge (void)
{
  static PyMethodDef methods[] = {
    { .ml_name = "register_handler", .ml_meth = register_handler, .ml_flags = METH_VARARGS },
    { .ml_name = "describe_event", .ml_meth = describe_event, .ml_flags = METH_O },
    { .ml_name = "find_comm", .ml_meth = find_comm, .ml_flags = METH_O },
    { .ml_name = "find_function", .ml_meth = find_function, .ml_flags = METH_O },
    { .ml_name = "is_big_endian", .ml_meth = is_big_endian, .ml_flags = METH_NOARGS },
    { NULL },
  };
  static PyModuleDef bridge = {
    .m_base = PyModuleDef_HEAD_INIT, .m_name = "_kvmscope", .m_size = -1, .m_methods = methods
  };

  return PyModule_Create (&bridge);
}

static char *
start (struct tep_handle *tep, const char *interface_path, void (*report) (guint, const char *))
{
  g_autofree char *folder = g_path_get_dirname (interface_path);
  g_autoptr (PyObject) search_path = NULL;
  PyConfig config;
  PyStatus status;

  handle = tep;
  report_failure = report;
  PyImport_AppendInittab ("_kvmscope", create_bridge);
  PyConfig_InitPythonConfig (&config);
  config.parse_argv = config.install_signal_handlers = 0;
  config.write_bytecode = config.buffered_stdio = 0;
  /* Else Python takes its library from whichever python3 is first in PATH. */
  status = PyConfig_SetBytesString (&config, &config.program_name, KVS_PYTHON_PROGRAM);
  if (!PyStatus_Exception (status))
    status = Py_InitializeFromConfig (&config);
  PyConfig_Clear (&config);
  if (PyStatus_Exception (status))
    return g_strdup (status.err_msg ? status.err_msg : "?");

  search_path = PyUnicode_DecodeFSDefault (folder);
  if (search_path && PyList_Insert (PySys_GetObject ("path"), 0, search_path) == 0)
    interface = PyImport_ImportModule ("tracecmd");
  return interface ? NULL : take_exception ();
}

static char *
load (const char *path)
{
  g_autoptr (PyObject) reason = PyObject_CallMethod (interface, "_load_plugin", "y", path);

  if (!reason)
    return take_exception ();
  return reason == Py_None ? NULL : g_strdup (PyBytes_AsString (reason));
}

static void
stop (void)
{
  Py_FinalizeEx ();
}

const KvsPythonModule kvs_python_module = { .start = start, .load = load, .stop = stop };
