import net from "node:net";
import { onTestFinished, vi } from "vitest";

/**
 * Sends this process's connections for one loopback address to another, until the test ends. A stored run names its
 * agent's port, which a test cannot listen on, since anything else on the machine may hold it.
 */
export function redirectConnections(fromUrl: string, toUrl: string): void {
  const [from, to] = [fromUrl, toUrl].map((url) => Number(new URL(url).port));
  const { connect } = net;
  const spy = vi
    .spyOn(net, "connect")
    .mockImplementation((options, ...rest) =>
      connect(Number(options.port) === from ? { ...options, port: to } : options, ...rest),
    );
  onTestFinished(() => spy.mockRestore());
}
