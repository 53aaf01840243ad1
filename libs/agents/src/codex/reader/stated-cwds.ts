import { asObject, type JsonObject, NONE } from '../../json';

const ENTITIES: Readonly<Record<string, string>> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

/** The directories in a block of text that is an environment context, not one that quotes it. */
export function environmentCwds(text: string): readonly string[] {
  if (!/^\s{0,8}<environment_context>/.test(text)) return NONE;
  return Array.from(text.matchAll(/(?:<cwd>|Current working directory: )([^<\n]*)/g), ([, cwd = '']) =>
    cwd.trim().replace(/&(amp|lt|gt|quot|apos);/g, (entity, name: string) => ENTITIES[name] ?? entity),
  );
}

export function worldCwds(world: JsonObject): readonly string[] {
  const state = asObject(world.state);
  const environments = asObject(asObject(state?.environments)?.environments) ?? {};
  return [environments.local, ...Object.values(environments), state, world]
    .map((holder) => asObject(holder)?.cwd)
    .filter((cwd) => typeof cwd === 'string');
}
