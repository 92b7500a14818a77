import { type ChildProcess, spawn } from 'node:child_process';
import { readlinkSync } from 'node:fs';
import type { Server } from 'node:net';
import { Refusal } from '../pattern/refusal.js';
import type { ChildRequest, Environment } from './child.js';
import { locate } from './locate.js';

type Command = Pick<ChildRequest, 'command' | 'args'>;
type Answer = { readonly pid: number; readonly error?: string };

/**
 * Keeps the namespace alive, and opens ports in it. A listening socket stays in its namespace when it is handed to
 * another process, so no traffic passes through this one.
 */
const KEEPER = `
process.on('disconnect', () => process.exit());
process.on('message', (port) => {
  const server = require('net').createServer();
  server.on('error', (error) => process.send({ pid: process.pid, error: error.message }));
  server.listen(port, '127.0.0.1', () => process.send({ pid: process.pid }, server, () => server.close()));
});`;

/** A network with nothing but loopback, which all of a run's children share so that they can reach its services. */
export class NetworkNamespace {
  #pid = 0;
  #queue: Promise<unknown> = Promise.resolve();
  readonly #gone: Promise<never>;

  private constructor(
    private readonly keeper: ChildProcess,
    private readonly nsenter: string,
  ) {
    let said = '';
    keeper.stderr?.on('data', (text: Buffer) => (said += text.toString()));
    this.#gone = new Promise((_, reject) => {
      const fail = (): void =>
        reject(new Refusal(`allow-hosts needs a network namespace, and bubblewrap said: ${said}`));
      keeper.on('error', fail).on('close', fail);
    });
    this.#gone.catch(() => {});
  }

  static open(env: Environment): NetworkNamespace {
    const [bwrap, nsenter] = [locate('bwrap', env), locate('nsenter', env)];
    if (!bwrap || !nsenter)
      throw new Refusal(
        'allow-hosts needs bubblewrap and nsenter. Install them: sudo apt-get install -y bubblewrap util-linux',
      );

    const args = ['--unshare-net', '--die-with-parent', '--dev-bind', '/', '/', process.execPath, '--eval', KEEPER];
    // In a group of its own, so that Ctrl-C leaves it for the children that are still tidying up.
    const keeper = spawn(bwrap, args, {
      cwd: '/',
      env: {},
      detached: true,
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    return new NetworkNamespace(keeper, nsenter);
  }

  listen(port = 0): Promise<Server> {
    const ask = (): Promise<Server> =>
      new Promise((resolve, reject) => {
        this.keeper.once('message', ({ pid, error }: Answer, server) => {
          this.#pid = pid;
          if (error === undefined) resolve(server as Server);
          else reject(new Error(error));
        });
        this.keeper.send(port, () => {});
      });
    const listening = this.#queue.then(() => Promise.race([ask(), this.#gone]));
    this.#queue = listening.catch(() => {});
    return listening;
  }

  /** The command that runs `command` in here. Only a `listen` that has resolved makes that known. */
  enter({ command, args }: Command): { command: string; args: string[] } {
    // For a plain user, bubblewrap has made a user namespace to own the network.
    const isOwned = readlinkSync(`/proc/${this.#pid}/ns/user`) !== readlinkSync('/proc/self/ns/user');
    const user = isOwned ? ['--user', '--preserve-credentials'] : [];
    return { command: this.nsenter, args: [`--target=${this.#pid}`, ...user, '--net', '--', command, ...args] };
  }

  close(): void {
    if (this.keeper.connected) this.keeper.disconnect();
  }
}
