#pragma once

/* Input beyond these is refused. docs/inputs.md lists them. */
#define KVS_MAX_CPUS 8192
#define KVS_MAX_BUFFERS 256
#define KVS_MAX_THREADS (1 << 20)
#define KVS_MAX_LANES (1 << 16)
#define KVS_MAX_THREAD_ID (1 << 22) /* the kernel's PID_MAX_LIMIT */
#define KVS_MAX_KEYS (1 << 22)
#define KVS_MAX_PAGE_SIZE (1 << 20)
#define KVS_MAX_CHUNK_SIZE (64 << 20)
#define KVS_MAX_SECTION_SIZE (256 << 20)
#define KVS_MAX_FORMAT_SIZE (1 << 20)
#define KVS_MAX_LINE_LENGTH (64 << 10)
#define KVS_MAX_PREAMBLE_SIZE (16 << 20) /* of text before the first line of a trace */
#define KVS_MAX_COMPRESSION_RATIO 1000
#define KVS_MAX_PAIRS 16
/* 146 years, so that the sum or difference of two times cannot overflow. */
#define KVS_MAX_TIME (G_MAXINT64 / 2)
