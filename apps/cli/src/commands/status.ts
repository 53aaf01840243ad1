import type { Command } from 'commander';
import type { ReplyOf, SinkStatus } from '@weir/shared/contracts/api';
import { messageOf } from '@weir/shared/contracts/problems';
import { describeDamage } from '../reports/damage-report';
import { describeWithheld } from '../reports/export-report';
import { describeHeld } from '../reports/held-report';
import { describeWaiting } from '../reports/import-report';
import { describeQuotas } from '../reports/quota-report';
import { capped, counted, moment, size, table } from '../terminal/text';
import type { Context } from '../context';
import { define } from './define';
import { describeRetention } from './retention';
import { NO_SINKS_ADVICE } from '../transfer/transfer';

export function addStatusCommand(program: Command, context: Context): void {
  define(program, 'status', 'show how far each sink is, and what is waiting', 'status').action(async () => {
    const { api, output } = context;
    const status = await api.call('status', {});
    const imports = await api.call('importStatus', {}).catch((error: unknown) => {
      output.note(`The state of imports is unknown: ${messageOf(error)}`);
      return null;
    });
    // The same service answers for these, and the note above has told of its failure.
    const ingress = imports && (await api.call('ingressStatus', {}).catch(() => null));
    const retention = imports && (await api.call('showRetention', {}).catch(() => null));
    const quotas = imports && (await api.call('showQuotas', {}).catch(() => null));
    const damage = imports && (await api.call('listDamage', {}).catch(() => null));
    const held = await api.call('countHeld', {}).catch((error: unknown) => {
      output.note(`Held sessions could not be counted: ${messageOf(error)}`);
      return null;
    });
    output.result({ ...status, held, imports, ingress, retention, quotas, damage }, () => [
      ...describeStatus(status),
      ...capped(damage ?? [], describeDamage),
      ...(damage?.length ? ['"weir doctor" looks for more, and says what to do.'] : []),
      ...describeHeld(held),
      ...(retention ? describeRetention(retention) : []),
      ...(quotas ? describeQuotas(quotas) : []),
      ...describeImports(imports),
      ...describeIngress(ingress),
    ]);
  });
}

function describeStatus({ workspace, rows, sinks }: ReplyOf<'status'>): string[] {
  const cells = sinks.map((sink) => [
    sink.name,
    sink.state,
    sink.backlog,
    sink.rows,
    sink.withheld,
    moment(sink.lastDeliveredAt, 'never'),
    sink.target,
  ]);
  return [
    `Workspace ${workspace} has ${counted(rows, 'row')}.`,
    ...table(
      ['SINK', 'STATE', 'BACKLOG', 'SENT', 'WITHHELD', 'LAST DELIVERY', 'TARGET'],
      cells,
      NO_SINKS_ADVICE,
    ),
    ...sinks.flatMap(remarksOn),
  ];
}

function remarksOn({ name, waiting, withheld, withheldBy }: SinkStatus): string[] {
  return [
    ...(withheld > 0 ? [`Sink ${name} withheld ${describeWithheld(withheld, withheldBy)}.`] : []),
    ...(waiting ? [`Sink ${name} has been waiting since ${moment(waiting.since)}: ${waiting.reason}`] : []),
    ...(waiting?.remedy ? [waiting.remedy] : []),
    ...(waiting?.nextTryAt
      ? [`It tries again in ${secondsUntil(waiting.nextTryAt)} s; "weir export ${name}" tries now.`]
      : []),
  ];
}

function describeImports(imports: ReplyOf<'importStatus'> | null): string[] {
  const running = imports?.running;
  return [
    ...(running ? [`An import has read ${size(running.bytesRead)} of ${size(running.bytesToRead)}.`] : []),
    ...capped(imports?.waiting ?? [], describeWaiting),
  ];
}

function describeIngress(ingress: ReplyOf<'ingressStatus'> | null): string[] {
  if (!ingress?.newest) return [];
  const { topic, partition, offset, at, reason } = ingress.newest;
  return [
    `Topic ${topic} has ${counted(ingress.deadLetters, 'dead letter')}, which GET /v1/ingress/dead-letters lists.`,
    `The newest, of ${moment(at)}, is offset ${offset} of partition ${partition}: ${reason}`,
  ];
}

function secondsUntil(instant: string): number {
  return Math.max(1, Math.ceil((Date.parse(instant) - Date.now()) / 1000));
}
