import { Controller, Get, Header, Query } from '@nestjs/common';
import { Metrics } from '../metrics';
import { Problem } from '../../contracts/problems';
import { openApiDocument } from './openapi';
import { Readiness } from './readiness';

/** The routes that need no token, and so name no tenant's data. */
@Controller()
export class OpenRoutesController {
  private document: object | undefined;

  constructor(
    private readonly readiness: Readiness,
    private readonly metrics: Metrics,
  ) {}

  /** Checks no dependency, because a restart would not repair one. */
  @Get('/healthz')
  health(): object {
    return { status: 'ok' };
  }

  @Get('/readyz')
  async ready(@Query('exclude') exclude?: string): Promise<object> {
    if (this.readiness.isDraining) throw new Problem(503, 'server-closing', 'The server is stopping.');
    const up = await this.readiness.dependencies(exclude);
    if (up.database === false)
      throw new Problem(503, 'database-unavailable', 'The database cannot be reached.', { up });
    if (up.kafka === false) throw new Problem(503, 'kafka-unavailable', 'Kafka cannot be reached.', { up });
    return { status: 'ok' };
  }

  @Get('/metrics')
  @Header('content-type', 'text/plain; version=0.0.4; charset=utf-8')
  scrape(): Promise<string> {
    return this.metrics.scrape(this.readiness.dependencies());
  }

  @Get('/openapi.json')
  openApi(): object {
    return (this.document ??= openApiDocument());
  }
}
