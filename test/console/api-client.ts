import { bearer } from '../support/serve.ts';

/** Calls the API with a key: `send('PUT /api/servers/a', yaml)`. Text is sent as YAML, and anything else as JSON. */
export function apiClient({ url, key }) {
  return async function send(route, body, headers = {}) {
    const [method, path] = route.split(' ');
    const isYaml = typeof body === 'string';
    const type = body === undefined ? {} : { 'content-type': isYaml ? 'application/yaml' : 'application/json' };
    const response = await fetch(url + path, {
      method,
      headers: { ...bearer(key), ...type, ...headers },
      body: isYaml ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = response.headers.get('content-type')?.includes('json');
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  };
}

export const linkToken = (runtime, expires = Date.now() + 60_000) =>
  runtime.signer.sign('console-link', { nonce: crypto.randomUUID(), expires });

export const GREETER = `# Says hello.
name: Greeter
tools:
  greet:
    description: Greets someone.
    input:
      type: object
      properties:
        who: { type: string }
      required: [who]
    steps:
      - id: refuse
        if: \${{ args.who === 'nobody' }}
        fail: There is nobody to greet.
      - id: line
        set: Hello, \${{ args.who }}!
`;
