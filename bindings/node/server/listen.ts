import { once } from "node:events";
import { type AddressInfo, BlockList, isIP, type Server } from "node:net";
import { TriecubeError } from "../../../src/errors.ts";

export const LOOPBACK = "127.0.0.1";

const LOOPBACK_ADDRESSES = new BlockList();
LOOPBACK_ADDRESSES.addSubnet("127.0.0.0", 8);
LOOPBACK_ADDRESSES.addAddress("::1", "ipv6");

/** Whether a name or address can be reached only from this machine. */
export function isLoopback(host: string): boolean {
  const version = isIP(host);
  return version ? LOOPBACK_ADDRESSES.check(host, version === 6 ? "ipv6" : "ipv4") : host.toLowerCase() === "localhost";
}

/** Gives the port that it took, which is a free one for 0. `flag` is the option that chooses another. */
export async function listen(server: Server, host: string, port: number, flag: string): Promise<number> {
  try {
    await once(server.listen(port, host), "listening");
  } catch (cause) {
    const message = `Cannot listen on port ${port} of ${host}: ${(cause as Error).message}. Give another with ${flag}.`;
    throw new TriecubeError("IO", message, { cause });
  }
  return (server.address() as AddressInfo).port;
}
