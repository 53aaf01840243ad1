import { memberBytes, membersOf } from '../../rows/lines/member-bytes';
import { type Json, jsonOf } from '../../runs/model/commands';
import { BadFile, readJson, readText } from './json-file';

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;
/** As for a reward sent over HTTP, so that no sum overflows. */
const MAX_REWARD = 1e100;

const isObjectJson = (json: Json | undefined): json is Json => json?.[0] === 0x7b;

/** The named rewards in a trial's result. */
export function rewardsInResult(result: Json): Json | undefined {
  const verified = memberBytes(result, 'verifier_result');
  const rewards = isObjectJson(verified) ? memberBytes(verified, 'rewards') : undefined;
  return isObjectJson(rewards) ? rewards : undefined;
}

/** The named rewards in a verifier's `reward.json`, or the one number in its `reward.txt`. */
export function rewardsInFile(path: string): Json {
  const json = path.endsWith('.json') ? readJson(path).json : readText(path);
  if (path.endsWith('.json') && isObjectJson(json)) return json;
  const text = json.toString().trim();
  if (!DECIMAL.test(text)) throw new BadFile(path, 'The file does not hold a number.');
  return Buffer.from(`{"reward":${JSON_NUMBER.test(text) ? text : jsonOf(Number(text)).toString()}}`);
}

/** The one called `reward`, or else the only one. Among several others Weir does not choose. */
export function mainReward(rewards: Json): Json | undefined {
  const named = membersOf(rewards);
  const reward = named.get('reward') ?? (named.size === 1 ? [...named.values()][0] : undefined);
  return reward && Math.abs(Number(reward.toString())) <= MAX_REWARD ? reward : undefined;
}
