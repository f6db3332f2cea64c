#pragma once

#include "input/record.h"

/* The messages between the readers and kvmscope-helper. */

/* Fields (name, offset, size, signed, number) and tables (field, flags, symbols). */
#define KVS_LAYOUT_TYPE "(a(ayuubb)a(ayba(tay)))"

/* Mode "formats": byte order, long size and the texts of some formats. Each text is answered by a
 * message of its own, with a layout or nothing. */
#define KVS_FORMAT_REQUEST_TYPE "(buaay)"
#define KVS_FORMAT_REPLY_TYPE "m" KVS_LAYOUT_TYPE

/* Mode "libtracecmd" sends a stream of these, each with its payload. */
#define KVS_TRACECMD_MESSAGE_TYPE "(uv)"

typedef enum
{
  KVS_TRACECMD_HEADER,  /* big endian, long size, CPUs, converted to ns, clock, uname */
  KVS_TRACECMD_FORMAT,  /* id, text offset, system, name, layout */
  KVS_TRACECMD_BUFFER,  /* the name of the instance whose records follow */
  KVS_TRACECMD_TASK,    /* thread id, name */
  KVS_TRACECMD_RECORDS, /* as kvs_record_serialize () writes them */
  KVS_TRACECMD_END,
} KvsTracecmdMessage;

#define KVS_HEADER_TYPE "(buubayay)"
#define KVS_TRACECMD_FORMAT_TYPE "(uuayay" KVS_LAYOUT_TYPE ")"

void kvs_format_take_layout (KvsFormat *format, GVariant *layout);
