import { lookup } from 'node:dns';
import { BlockList, isIP, type LookupFunction } from 'node:net';
import { promisify } from 'node:util';
import { PatchbayError } from '../../../base/errors.ts';

const IPV4_RANGES: [string, number][] = [
  ['0.0.0.0', 8],
  ['10.0.0.0', 8],
  ['100.64.0.0', 10],
  ['127.0.0.0', 8],
  ['169.254.0.0', 16],
  ['172.16.0.0', 12],
  ['192.0.0.0', 24],
  ['192.168.0.0', 16],
  ['198.18.0.0', 15],
  ['224.0.0.0', 3],
];

const IPV6_RANGES: [string, number][] = [
  ['::', 96],
  ['::ffff:0:0:0', 96],
  ['64:ff9b:1::', 48],
  ['100::', 64],
  ['2001::', 32],
  ['fc00::', 7],
  ['fe80::', 9],
  ['ff00::', 8],
];

const privateRanges = new BlockList();
for (const [network, bits] of IPV6_RANGES) privateRanges.addSubnet(network, bits, 'ipv6');
for (const [network, bits] of IPV4_RANGES) {
  // An IPv4 rule covers the ::ffff: form by itself, but not the NAT64 and 6to4 forms.
  const hex = Buffer.from(network.split('.').map(Number)).toString('hex');
  privateRanges.addSubnet(network, bits, 'ipv4');
  privateRanges.addSubnet(`64:ff9b::${network}`, 96 + bits, 'ipv6');
  privateRanges.addSubnet(`2002:${hex.slice(0, 4)}:${hex.slice(4)}::`, 16 + bits, 'ipv6');
}

/** Loopback, private, link-local, multicast and reserved addresses, in either family. */
export function isPrivateAddress(address: string): boolean {
  return privateRanges.check(address.replace(/%.*/, ''), isIP(address) === 4 ? 'ipv4' : 'ipv6');
}

export const hostOf = (origin: string): string => new URL(origin).hostname.replace(/^\[|\]$/g, '');

export async function isPrivateHost(host: string): Promise<boolean> {
  const found = await promisify(lookup)(host, { all: true });
  return found.some(({ address }) => isPrivateAddress(address));
}

export const isPrivateOrigin = (origin: string): Promise<boolean> => isPrivateHost(hostOf(origin)).catch(() => false);

export function blockedAddress(host: string): PatchbayError {
  const cause = `${host} is a private or link-local address, and an expression or a redirect chose it.`;
  return new PatchbayError('blocked_address', `${cause} If that is intended, add "allowPrivate: true" to the step.`);
}

/** The socket connects to the very addresses that were checked, so a name cannot change its answer in between. */
export const lookupPublicOnly: LookupFunction = (host, options, done) => {
  lookup(host, options, (error, found, family) => {
    if (error) return done(error, found, family);
    const addresses = typeof found === 'string' ? [found] : found.map(({ address }) => address);
    done(addresses.some(isPrivateAddress) ? blockedAddress(host) : null, found, family);
  });
};
