wrapped_functions =
    [
      'g_array_append_vals',
      'g_array_set_size',
      'g_async_queue_pop',
      'g_async_queue_push',
      'g_async_queue_push_front',
      'g_async_queue_push_sorted',
      'g_async_queue_timeout_pop',
      'g_async_queue_try_pop',
      'g_atomic_rc_box_release',
      'g_atomic_rc_box_release_full',
      'g_cond_wait',
      'g_cond_wait_until',
      'g_hash_table_add',
      'g_hash_table_contains',
      'g_hash_table_insert',
      'g_hash_table_lookup',
      'g_hash_table_remove',
      'g_idle_add',
      'g_idle_add_full',
      'g_mutex_lock',
      'g_mutex_trylock',
      'g_mutex_unlock',
      'g_once_impl',
      'g_once_init_enter',
      'g_once_init_leave',
      'g_ptr_array_add',
    ]

    annotated_gio_dep = declare_dependency (
        link_with
        : static_library ('glib-annotations', 'containers.c', 'ordering.c', dependencies
                          : gio_dep),
          link_args
        : '-Wl,--wrap=' + ',--wrap='.join (wrapped_functions), dependencies
        : gio_dep, )
