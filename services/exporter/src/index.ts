import type { Migration } from '@weir/shared/platform/database';
import { AllowRepairs } from './migrations/allow-repairs';
import { CreateExporter } from './migrations/create-exporter';
import { CreateRestore } from './migrations/create-restore';
import { ShutOutOldExporters } from './migrations/shut-out-old-exporters';

export { ExporterModule } from './exporter.module';
export { type HeldSink, holdIfRestored } from './restore/store-stamp';
export const exporterMigrations: Migration[] = [
  CreateExporter,
  CreateRestore,
  ShutOutOldExporters,
  AllowRepairs,
];
