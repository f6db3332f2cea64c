#pragma once

#include "input/record.h"

/* The messages between the readers and kvmscope-helper. */

/* Fields (name, offset, size, signed, number) and tables (field, flags, symbols). */
#define KVS_LAYOUT_TYPE "(a(ayuubb)a(ayba(tay)))"

/* Mode "formats": byte order, long size and format text, answered by a layout or nothing. */
#define KVS_FORMAT_REQUEST_TYPE "(buay)"
#define KVS_FORMAT_REPLY_TYPE "m" KVS_LAYOUT_TYPE

/* Mode "libtracecmd" sends a stream of these, each with its payload. */
#define KVS_DELIVERY_TYPE "(uv)"

typedef enum
{
  KVS_DELIVER_HEADER,  /* big endian, long size, CPUs, converted to ns, clock, uname */
  KVS_DELIVER_FORMAT,  /* id, text offset, system, name, layout */
  KVS_DELIVER_BUFFER,  /* the name of the instance whose records follow */
  KVS_DELIVER_TASK,    /* thread id, name */
  KVS_DELIVER_RECORDS, /* packed */
  KVS_DELIVER_END,
} KvsDelivery;

#define KVS_HEADER_TYPE "(buubayay)"
#define KVS_DELIVERED_FORMAT_TYPE "(uuayay" KVS_LAYOUT_TYPE ")"

void kvs_format_take_layout (KvsFormat *format, GVariant *layout);
