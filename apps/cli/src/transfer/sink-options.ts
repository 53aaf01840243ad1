import type { Command } from 'commander';
import type { RequestOf } from '@weir/shared/contracts/api';
import { oneOf } from '../arguments/values';

export type DeliveryOptions = Pick<RequestOf<'addSink'>, 'format' | 'credential' | 'endpoint' | 'region'>;

const FORMATS = ['jsonl', 'jsonl.gz', 'parquet', 'iceberg'] satisfies DeliveryOptions['format'][];

/** Those that `sink add` and `sync --to` share. */
export function withDeliveryOptions(command: Command): Command {
  return command
    .option(
      '--format <format>',
      `for a directory or bucket: ${FORMATS.join(', ')} (default: jsonl)`,
      oneOf(FORMATS),
    )
    .option('--credential <name>', 'the credential in the vault that signs or authorises its requests')
    .option('--endpoint <url>', 'for an S3-compatible store: its address')
    .option('--region <region>', 'for a bucket: its region');
}
