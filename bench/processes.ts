import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

interface Program {
  command: string;
  args: string[];
  env?: Record<string, string>;
  /** Rejects until the program is ready. */
  probe: () => Promise<unknown>;
}

const startTimeoutMs = 120_000;

export async function startProgram(program: Program): Promise<{ pid: number; stop(): Promise<void> }> {
  const { command, args, env, probe } = program;
  const child = spawn(command, args, {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  await once(child, 'spawn');
  const kill = () => child.kill('SIGKILL');
  process.prependListener('exit', kill);
  const exited = once(child, 'exit').then(() => process.off('exit', kill));
  const isReady = () =>
    probe().then(
      () => true,
      () => false,
    );
  const deadline = Date.now() + startTimeoutMs;
  while (!(await isReady())) {
    if (child.exitCode !== null || child.signalCode !== null || Date.now() > deadline) {
      kill();
      throw new Error(`${command} ${args.join(' ')} did not start.`);
    }
    await sleep(20);
  }
  return {
    pid: child.pid as number,
    async stop() {
      child.kill('SIGTERM');
      await exited;
    },
  };
}

/** User and system time of all threads, since each process started. */
export function cpuSeconds(pids: number[]): number {
  const ticksPerSecond = Number(execFileSync('getconf', ['CLK_TCK'], { encoding: 'utf8' }));
  const ticks = pids.flatMap((pid) => {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    // The name may hold spaces. Field 3 follows it, and 14 to 17 are the times, with those of ended children.
    return stat
      .slice(stat.lastIndexOf(')') + 2)
      .split(' ')
      .slice(11, 15);
  });
  return ticks.reduce((sum, value) => sum + Number(value), 0) / ticksPerSecond;
}

export function residentBytes(pid: number): number {
  try {
    return Number(/^VmRSS:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0) * 1024;
  } catch {
    // A process that has died fails the run at its next request, with a better message.
    return 0;
  }
}

/** Samples the sum, since each process's own peak may come at a different time. The result ends the watch. */
export function watchPeakMemory(pids: number[]): () => number {
  let peak = 0;
  const sample = () => {
    const total = pids.reduce((sum, pid) => sum + residentBytes(pid), 0);
    peak = Math.max(peak, total);
  };
  const timer = setInterval(sample, 50).unref();
  return () => {
    clearInterval(timer);
    sample();
    return peak;
  };
}
