import { Module } from '@nestjs/common';
import { IntakeModule } from './intake/intake.module';
import { LifecycleModule } from './lifecycle/lifecycle.module';
import { ReadModule } from './read/read.module';
import { RunsModule } from './runs/runs.module';
import { StoreModule } from './store/store.module';

/** The layers, lowest first. Each imports only those before it. */
@Module({ imports: [StoreModule, ReadModule, RunsModule, IntakeModule, LifecycleModule] })
export class CaptureModule {}
