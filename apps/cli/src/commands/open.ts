import type { Command } from 'commander';
import { signInLink } from '@weir/shared/contracts/routes';
import { ApiClient } from '../client/client';
import { remoteHost } from '../client/host';
import { findOrStartServer, whenWanted } from '../home/hosted-services';
import { Home } from '../home/home';
import { openBrowser } from '../terminal/open-browser';
import { stopSignal } from '../waiting';
import type { Context } from '../context';
import { define } from './define';

export function addOpenCommand(program: Command, context: Context): void {
  const { output, remoteUrl } = context;

  async function signIn(url: string, api: ApiClient, print: boolean): Promise<void> {
    const { code, expiresAt } = await api.call('createSignIn', {});
    const link = signInLink(url, code);
    const opened = !print && (await openBrowser(link));
    if (!opened) output.note('Open this link in a browser. It works once, within two minutes.');
    output.result({ url, link, expiresAt, opened }, () => [opened ? `Opened the console at ${url}` : link]);
  }

  define(program, 'open', 'sign in to the console, and open it in a browser', 'open', 'open --print')
    .option('--print', 'print the link instead of opening it')
    .action(async ({ print = false }: { print?: boolean }) => {
      if (remoteUrl) return signIn(remoteUrl, context.api, print);
      const stop = stopSignal();
      const home = await Home.open();
      const server = await findOrStartServer(home, (text) => output.note(text), stop);
      if (!server) return output.result({ url: null }, () => []);
      if (!('close' in server)) return signIn(server.url, context.api, print);
      try {
        const api = new ApiClient(remoteHost(server.url, server.token), context.options().workspace);
        await signIn(server.url, api, print);
        output.note('Serving the console until Ctrl-C. Nothing is delivered unless you ask for an export.');
        await whenWanted(home, stop);
        if (!stop.aborted)
          output.note(
            '"weir serve" or "weir sync --watch" is taking over, and will deliver. Run "weir open" again.',
          );
      } finally {
        await server.close();
      }
    });
}
