/* Hands the events of a small file to a test, below the loader. */
#pragma once

#include "arch/descriptor.h"
#include "input/record.h"

typedef void (*KvsTestRecordFunc) (const KvsSchema *schema, const KvsFormat *format,
                                   const KvsRecord *record, gpointer user_data);

/* Calls @func in the order of the file. @format is parsed. */
void kvs_test_for_each_record (const char *path, KvsTestRecordFunc func, gpointer user_data);

/* Writes "EVENT: TEXT" lines as a text trace of one thread, and returns its path. */
const char *kvs_test_write_events (const char *lines);
