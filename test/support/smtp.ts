import { once } from 'node:events';
import { simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';
import { onTestFinished } from 'vitest';

export const MAIL_USER = { username: 'reports@example.com', password: 'p@ss/w0rd-7c41' };

const refusal = (responseCode, message) => Object.assign(new Error(message), { responseCode });

/**
 * A real SMTP server on loopback. `mails` are those it took, parsed, with their `envelope`. It refuses nobody@ for
 * good and busy@ once, and hangs up without an answer once it has a mail for silent@.
 */
export async function startSmtp(options = {}) {
  const mails = [];
  let wasBusy = false;
  const server = new SMTPServer({
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 50,
    onAuth: ({ username, password }, _session, done) =>
      password === MAIL_USER.password ? done(null, { user: username }) : done(refusal(535, 'Wrong password')),
    onRcptTo({ address }, _session, done) {
      if (address.startsWith('nobody@')) return done(refusal(550, 'No such user'));
      if (!address.startsWith('busy@') || wasBusy) return done();
      wasBusy = true;
      done(refusal(451, 'Try later'));
    },
    async onData(stream, { envelope, secure }, done) {
      const recipients = envelope.rcptTo.map(({ address }) => address);
      mails.push({ ...(await simpleParser(stream)), envelope: recipients, secure });
      if (!recipients[0].startsWith('silent@')) return done();
      for (const connection of server.connections) connection.close();
    },
    ...options,
  });
  server.on('error', () => {});
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => new Promise((resolve) => server.close(resolve));
  onTestFinished(close);
  const address = `127.0.0.1:${server.server.address().port}`;
  const signIn = Object.values(MAIL_USER).map(encodeURIComponent).join(':');
  return { address, url: `smtp://${signIn}@${address}`, mails, close };
}
