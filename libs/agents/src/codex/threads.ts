import { asObject, type JsonObject } from '../json';

/** A header's own thread, and then those that it descends from. */
export function threadsIn(meta: JsonObject): unknown[] {
  const spawn = asObject(asObject(asObject(meta.source)?.subagent)?.thread_spawn);
  return [meta.id, meta.forked_from_id, meta.parent_thread_id, spawn?.parent_thread_id, meta.session_id];
}
