import type { JsonObject } from '../../json';
import { isAbsolutePath } from '../../parse-path';
import { touchShown } from '../output/touch-shown';
import { isExplicitPath, touchPathsInCode } from '../paths/paths-in-text';
import type { Places } from '../paths/places';
import { type LooseField, looseFields, unescaped } from './loose-fields';
import { touchArgument, WORKDIR_NAMES } from './tool-paths';
import type { Trail } from './trail';

const MAX_CALL_IDS = 16;
const NOTICE = /<summary>Agent |<subagent_notification>|"agents_states"/;

/**
 * A line whose members have unexpected types may have changed the cwd, made a call or carried any call's output. Call
 * this before the line's calls are recorded.
 */
export function salvageOddLine(trail: Trail, line: JsonObject): void {
  const places = trail.newPlaces();
  for (const unread: unknown[] = [line]; unread.length > 0 && !places.full;) {
    const value = unread.pop();
    if (typeof value === 'string') {
      if (isExplicitPath(value) && !value.includes('\n')) places.touch(value);
      touchPathsInCode(value, places);
    } else if (typeof value === 'object' && value !== null) {
      for (const member of Object.values(value)) unread.push(member);
    }
  }
  places.retells = true;
  trail.suspect(places);
}

/** For a rejected line that seems to have changed the cwd, to one of these directories or to an unknown one. */
export function salvageCwd(
  trail: Trail,
  text: string,
  candidates: readonly Omit<LooseField, 'name'>[],
): void {
  const places = trail.newPlaces();
  places.retells = candidates.length === 0;
  for (const { value, cut } of candidates) {
    if (cut || !isAbsolutePath(value)) places.retells = true;
    if (cut) places.searchFrom(value, value.length);
    else places.touch(value);
  }
  if (places.retells) touchPathsInCode(unescaped(text), places);
  trail.suspect(places);
}

/** A rejected line may have made a call. Its results inherit whatever can still be read of it. */
export function salvageCall(
  trail: Trail,
  text: string,
  fields: readonly LooseField[],
  ids: readonly string[],
): void {
  const places = trail.newPlaces();
  touchPathsInCode(unescaped(text), places);
  touchLooseFields(fields, places);
  // Codex writes arguments as JSON or JavaScript inside a string.
  for (const { name, value } of fields) {
    if (name === 'arguments' || name === 'input') touchLooseFields([...looseFields(value)], places);
  }
  if (fields.some(({ name, value }) => name === 'name' && /grep/i.test(value))) {
    for (const path of ['.', ...places.touched]) places.search(path);
  }
  // The lost part of the command may have hidden the file names, so its trees count as searched.
  for (const tree of places.listed ?? []) places.search(tree);
  places.retells = true;
  for (const id of ids.slice(0, MAX_CALL_IDS)) {
    const known = trail.calls.find(id);
    if (known) places.absorb(known);
    trail.calls.record(id, places.toReach());
  }
  // The damage may be in the id itself.
  trail.suspectCall(places);
}

/** A rejected line may have been the result of one of these calls, or else of any that is open. */
export function salvageResult(trail: Trail, text: string, ids: readonly string[]): void {
  const named = ids.slice(0, MAX_CALL_IDS).flatMap((id) => trail.calls.find(id) ?? []);
  const calls = named.length > 0 ? named : trail.calls.unanswered().map(([, call]) => call);
  const places = trail.newPlaces();
  for (const call of calls) {
    places.continue(call);
    for (const tree of call.listed ?? []) places.search(tree);
  }
  // Start each JSON string on a new line, as it would be in the output.
  touchShown([unescaped(text.replaceAll('":"', '":\n'))], places.toCall(), places, trail.context);
  const mayBeReport = calls.some(({ agent }) => agent !== undefined) || NOTICE.test(text);
  if (mayBeReport || places.touched.length + places.searched.length > 0)
    trail.suspectResult(places, mayBeReport);
}

/** It is unknown which directory belongs to which command, so each command is read in each of the first few. */
export function touchLooseFields(fields: readonly LooseField[], places: Places): void {
  const workdirs = new Set(
    fields.filter(({ name }) => WORKDIR_NAMES.includes(name)).map(({ value }) => value),
  );
  for (const workdir of ['.', ...[...workdirs].slice(0, 4)]) {
    places.runIn(workdir);
    for (const { name, value, cut } of fields) {
      if (WORKDIR_NAMES.includes(name)) places.touch(value, places.cwd);
      else touchArgument(name, value, places);
      if (cut && isExplicitPath(value) && !value.includes('\n')) places.searchFrom(value, value.length);
    }
  }
}

export function valuesOf(fields: readonly LooseField[], wanted: string): string[] {
  return fields.filter(({ name, cut }) => name === wanted && !cut).map(({ value }) => value);
}
