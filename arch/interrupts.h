#pragma once

#include <glib.h>

/* The values of the keys with which a descriptor classifies the events of interrupts. */

#define KVS_N_INTERRUPT_NUMBERS 1024
#define KVS_INTERRUPT_VALUE_BITS 40
#define KVS_INTERRUPT_VALUE_MASK ((G_GUINT64_CONSTANT (1) << KVS_INTERRUPT_VALUE_BITS) - 1)
/* As a target: the event does not say which of the VM's vCPUs is meant. */
#define KVS_ANY_VCPU 0xfffff

/* How an interrupt was raised. */
typedef enum
{
  KVS_ROUTE_UNKNOWN,
  KVS_ROUTE_IPI,
  KVS_ROUTE_MSI,
  KVS_ROUTE_FIRST_LINE, /* The number of the line is added to this. */
} KvsRoute;

/* @number must be below KVS_N_INTERRUPT_NUMBERS. No vCPU has the id that a huge @operand gives. */
static inline guint64
kvs_interrupt_pack (guint number, guint64 operand)
{
  return MIN (operand, KVS_ANY_VCPU + 1) * KVS_N_INTERRUPT_NUMBERS + number;
}

static inline guint
kvs_interrupt_get_number (guint64 value)
{
  return value % KVS_N_INTERRUPT_NUMBERS;
}

static inline guint
kvs_interrupt_get_operand (guint64 value)
{
  return value / KVS_N_INTERRUPT_NUMBERS;
}

#define KVS_MAX_TIMER_DELAY ((gint64) (KVS_INTERRUPT_VALUE_MASK / 2))

/* @cycles is how long after its deadline a timer fired. It is cut at some minutes. */
static inline guint64
kvs_timer_pack_delay (gint64 cycles)
{
  return CLAMP (cycles, -KVS_MAX_TIMER_DELAY, KVS_MAX_TIMER_DELAY) + KVS_MAX_TIMER_DELAY;
}

static inline gint64
kvs_timer_unpack_delay (guint64 value)
{
  return (gint64) value - KVS_MAX_TIMER_DELAY;
}
