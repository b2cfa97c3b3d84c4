import { expect, test } from 'vitest';
import { isPrivateAddress } from './private-address.ts';

const list = (text) => text.trim().split(/\s+/);

test.each(
  list(`0.0.0.0 10.1.2.3 100.100.1.1 127.9.9.9 169.254.0.1 172.31.255.255 192.168.0.1 224.0.0.1 255.255.255.255
    :: ::1 ::ffff:10.0.0.1 ::ffff:a9fe:1 ::10.0.0.1 64:ff9b::a00:1 2002:c0a8:1:: fd12::1 fe80::1%eth0 fec0::1 ff02::1`),
)('%s is private', (address) => expect(isPrivateAddress(address)).toBe(true));

test.each(
  list(`11.0.0.1 100.128.0.1 172.15.0.1 172.32.0.1 192.169.0.1 223.255.255.255
    2600::1 2001:4000::1 ::ffff:11.0.0.1 64:ff9b::b00:1 2002:b00:1::`),
)('%s is public', (address) => expect(isPrivateAddress(address)).toBe(false));
