const MIB = 2 ** 20;

/** Server-level settings, which the embedded engine takes only from a file. */
export const EMBEDDED_CONFIG = `<clickhouse>
  <!-- A store with many views can fail to reopen when its tables load in the background. -->
  <async_load_databases>0</async_load_databases>
  <tables_loader_foreground_pool_size>1</tables_loader_foreground_pool_size>
  <tables_loader_background_pool_size>1</tables_loader_background_pool_size>
  <mark_cache_size>${128 * MIB}</mark_cache_size>
  <index_mark_cache_size>${32 * MIB}</index_mark_cache_size>
  <!-- Polling is most of an idle store's CPU: for memory, for merges (which an insert still starts at once), and for streaming queries, which are not used. -->
  <memory_worker_period_ms>250</memory_worker_period_ms>
  <background_processing_pool_task_sleep_seconds_when_no_work_multiplier>2</background_processing_pool_task_sleep_seconds_when_no_work_multiplier>
  <background_processing_pool_task_sleep_seconds_when_no_work_max>60</background_processing_pool_task_sleep_seconds_when_no_work_max>
  <background_streaming_processing_pool_thread_sleep_seconds_if_nothing_to_do>600</background_streaming_processing_pool_thread_sleep_seconds_if_nothing_to_do>
  <merge_tree>
    <!-- The retention job alone drops what has expired: unlike a TTL, it doubts a clock that has leapt. -->
    <max_number_of_merges_with_ttl_in_pool>0</max_number_of_merges_with_ttl_in_pool>
    <!-- Merged parts are synced, so their sources can go at once, in small steps that stall no insert. -->
    <old_parts_lifetime>10</old_parts_lifetime>
    <merge_tree_clear_old_parts_interval_seconds>5</merge_tree_clear_old_parts_interval_seconds>
    <cleanup_delay_period>5</cleanup_delay_period>
    <max_cleanup_delay_period>15</max_cleanup_delay_period>
    <cleanup_delay_period_random_add>2</cleanup_delay_period_random_add>
    <!-- Column statistics cost CPU in every merge, and no query here gains from them. -->
    <auto_statistics_types></auto_statistics_types>
    <!-- The lengths of short strings compress better beside them than in a stream of their own. -->
    <string_serialization_version>single_stream</string_serialization_version>
  </merge_tree>
</clickhouse>
`;
