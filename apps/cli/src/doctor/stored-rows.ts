import type { CheckedPage, DamageInfo } from '@weir/shared/contracts/api';
import { shellWord } from '@weir/shared/contracts/wording';
import { transcriptFolders } from '../arguments/transcript-folders';
import type { Context } from '../context';
import { describeDamage, describeRepair } from '../reports/damage-report';
import { withProgress } from '../terminal/progress';
import { counted, grouped, size } from '../terminal/text';
import type { Check, Fault } from './check';

export const storedRows: Check = {
  subject: 'the stored rows',
  async run(context, { repair, transcripts }) {
    const { api, output, remoteUrl } = context;
    let total = await checkAll(context);
    let damage = await api.call('listDamage', {});
    const repaired: string[] = [];
    if (repair && damage.length > 0) {
      const paths = remoteUrl ? [] : [...transcriptFolders(), ...transcripts];
      const repairs = await withProgress(output, api.call('repairStore', { paths }), 'Repairing...');
      repaired.push(...repairs.map(describeRepair));
      if (repairs.length > 0) total = await checkAll(context);
      damage = await api.call('listDamage', {});
    }
    const { segments, rows, bytes, sessions } = total;
    const read = `read ${counted(rows, 'row')} (${size(bytes)})`;
    return {
      checked: `${counted(segments, 'segment')} of ${counted(sessions, 'session')}, and ${read}`,
      faults: damage.map(faultOf),
      repaired,
    };
  },
};

function checkAll({ api, output }: Context): Promise<CheckedPage> {
  const total: CheckedPage = { segments: 0, rows: 0, bytes: 0, sessions: 0 };
  const checkPages = async (): Promise<CheckedPage> => {
    do {
      const page = await api.call('checkStore', { after: total.next });
      for (const amount of ['segments', 'rows', 'bytes', 'sessions'] as const) total[amount] += page[amount];
      total.next = page.next;
    } while (total.next !== undefined);
    return total;
  };
  let stored: Promise<number> | undefined;
  return withProgress(output, checkPages(), async () => {
    stored ??= api.call('status', {}).then(({ rows }) => rows);
    return `Checking: ${grouped(total.rows)} of ${counted(await stored, 'row')}, ${size(total.bytes)}`;
  });
}

function faultOf(damage: DamageInfo): Fault & Pick<DamageInfo, 'segment' | 'session' | 'rows'> {
  const { part, segment, session, rows, isLost } = damage;
  const code = isLost && segment ? 'lost-rows' : part === 'segment' ? 'missing-segment' : `damaged-${part}`;
  return { code, message: describeDamage(damage), remedy: remedyFor(damage), segment, session, rows };
}

function remedyFor({ part, segment, session, isLost }: DamageInfo): string {
  if (isLost && segment) return 'weir doctor --discard';
  return isLost && part === 'run' && session
    ? `weir erase --run ${shellWord(session)}`
    : 'weir doctor --repair';
}
