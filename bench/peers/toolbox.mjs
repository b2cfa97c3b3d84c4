import { stringify } from 'yaml';

const parameter = (type) => (name) => ({ name, type, description: `The ${name}.` });

function sourceOf(database) {
  if (!URL.canParse(database)) return { kind: 'sqlite', database };
  const { protocol, hostname: host, port, username: user, password, pathname } = new URL(database);
  return { kind: protocol.slice(0, -1), host, port, user, password, database: pathname.slice(1) };
}

/** The tools of servers/workloads.yaml, for Toolbox. `database` is a SQLite file or a server's URL. */
export function toolboxConfig({ mockUrl, database }) {
  const db = sourceOf(database);
  const get = (path, queryParams) => ({
    kind: 'http',
    source: 'mock',
    description: 'One GET.',
    method: 'GET',
    path,
    queryParams,
  });
  const sql = (query) => {
    const names = [];
    const statement = query.replace(/:(\w+)/g, (_, name) => {
      names.push(name);
      return db.kind === 'postgres' ? `$${names.length}` : '?';
    });
    const parameters = names.map(parameter('integer'));
    return { kind: `${db.kind}-sql`, source: 'db', description: 'One query.', statement, parameters };
  };
  const range = (table) => sql(`select * from ${table} where id between :first and :last`);
  const tools = {
    // Toolbox cannot put fields into a sentence, so it returns the reply whole.
    http: get('/current', [parameter('string')('city')]),
    report: get('/report', [parameter('string')('topic'), parameter('integer')('kb')]),
    sql: sql('select id, name from items where id = :id'),
    order: sql('select * from orders where id = :id'),
    orders: range('orders'),
    reviews: range('reviews'),
    wide: range('wide'),
  };
  const mock = { kind: 'http', baseUrl: mockUrl, allowedIpRanges: ['127.0.0.1/32'] };
  return stringify({ sources: { mock, db }, tools }, { aliasDuplicateObjects: false });
}
