import { Controller, Res } from '@nestjs/common';
import type { InputOf, ReplyOf } from '@weir/shared/contracts/api';
import { Input, Serves, Who } from '@weir/shared/tenancy/admission';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import type { FastifyReply } from 'fastify';
import { tellLeftOut } from '../rows/left-out';
import { DirectoryList } from './directory-list';
import { SessionLister } from './session-list';
import { SessionReader } from './session-reader';

@Controller()
export class BrowseController {
  constructor(
    private readonly directories: DirectoryList,
    private readonly sessions: SessionLister,
    private readonly reader: SessionReader,
  ) {}

  @Serves('listDirectories')
  listDirectories(@Who() caller: Caller): Promise<ReplyOf<'listDirectories'>> {
    return this.directories.list(caller);
  }

  @Serves('listSessions')
  async listSessions(
    @Who() caller: Caller,
    @Input() query: InputOf<'listSessions'>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<ReplyOf<'listSessions'>> {
    const { leftOut, ...page } = await this.sessions.list(caller, query);
    void tellLeftOut(reply, leftOut);
    return page;
  }

  @Serves('readSession')
  async readSession(
    @Who() caller: Caller,
    @Input() query: InputOf<'readSession'>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<ReplyOf<'readSession'>> {
    const { leftOut, ...session } = await this.reader.read(caller, query);
    void tellLeftOut(reply, leftOut);
    return session;
  }
}
