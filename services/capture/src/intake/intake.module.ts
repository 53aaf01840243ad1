import { Module } from '@nestjs/common';
import { OpenImports } from '@weir/shared/store/imports';
import { StoreModule } from '../store/store.module';
import { RunsModule } from '../runs/runs.module';
import { EpisodeStore } from './atif/episode-store';
import { TrajectoryImporter } from './atif/trajectory-importer';
import { TrajectoryMemory } from './atif/trajectory-memory';
import { FilePlaces } from './sources/file-places';
import { ImportMarks } from './files/import-marks';
import { ImportPreview } from './files/import-preview';
import { ImportController } from './files/import.controller';
import { Importer } from './files/importer';
import { ReaderThread } from './files/reader-thread';
import { RescanCheck } from './files/rescan-check';
import { Rewrites } from './files/rewrites/rewrites';
import { ThreadNames } from './files/thread-names';
import { IngestController } from './http/ingest.controller';
import { Ingester } from './http/ingester';
import { ReturnedRows } from './http/returned-rows';
import { DeadLetters } from './topic/dead-letters';
import { IngressGaps } from './topic/ingress-gaps';
import { IngressReader } from './topic/ingress-reader';
import { IngressController } from './topic/ingress.controller';

/** Takes rows in: from files, over HTTP and from a topic. */
@Module({
  imports: [StoreModule, RunsModule],
  controllers: [ImportController, IngestController, IngressController],
  providers: [
    OpenImports,
    EpisodeStore,
    TrajectoryImporter,
    TrajectoryMemory,
    FilePlaces,
    ImportMarks,
    ImportPreview,
    Importer,
    ReaderThread,
    RescanCheck,
    Rewrites,
    ThreadNames,
    Ingester,
    ReturnedRows,
    DeadLetters,
    IngressGaps,
    IngressReader,
  ],
  exports: [ReaderThread, TrajectoryMemory],
})
export class IntakeModule {}
