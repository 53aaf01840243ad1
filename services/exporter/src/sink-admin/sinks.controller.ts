import { Controller } from '@nestjs/common';
import type { InputOf, SinkInfo } from '@weir/shared/contracts/api';
import { Input, Serves, Who } from '@weir/shared/tenancy/admission';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import { infoOf } from '../sinks/sink';
import { SinkAdmin } from './sink-admin';
import { SinkStore } from '../sinks/sink-store';

@Controller()
export class SinksController {
  constructor(
    private readonly admin: SinkAdmin,
    private readonly store: SinkStore,
  ) {}

  @Serves('addSink')
  add(@Who() caller: Caller, @Input() request: InputOf<'addSink'>): Promise<SinkInfo> {
    return this.admin.add(caller, request);
  }

  @Serves('listSinks')
  async list(@Who() { workspace }: Caller): Promise<SinkInfo[]> {
    return (await this.store.load(workspace)).live.map(infoOf);
  }

  @Serves('pauseSink')
  pause(@Who() caller: Caller, @Input() { name }: InputOf<'pauseSink'>): Promise<SinkInfo> {
    return this.admin.setPaused(caller, name, true);
  }

  @Serves('resumeSink')
  resume(@Who() caller: Caller, @Input() { name }: InputOf<'resumeSink'>): Promise<SinkInfo> {
    return this.admin.setPaused(caller, name, false);
  }

  @Serves('removeSink')
  remove(@Who() caller: Caller, @Input() { name }: InputOf<'removeSink'>): Promise<SinkInfo> {
    return this.admin.remove(caller, name);
  }
}
