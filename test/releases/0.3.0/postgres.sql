CREATE SCHEMA patchbay;
CREATE TABLE patchbay.accounts (
    id text NOT NULL COLLATE pg_catalog."C",
    email text NOT NULL COLLATE pg_catalog."C",
    name text COLLATE pg_catalog."C",
    role text NOT NULL COLLATE pg_catalog."C",
    group_names text NOT NULL COLLATE pg_catalog."C",
    password text COLLATE pg_catalog."C",
    subject text COLLATE pg_catalog."C",
    disabled integer NOT NULL,
    valid_from bigint NOT NULL,
    created_at bigint NOT NULL,
    signed_in_at bigint
);
CREATE TABLE patchbay.audit (
    id text NOT NULL COLLATE pg_catalog."C",
    at bigint NOT NULL,
    actor_id text NOT NULL COLLATE pg_catalog."C",
    actor text NOT NULL COLLATE pg_catalog."C",
    action text NOT NULL COLLATE pg_catalog."C",
    target text NOT NULL COLLATE pg_catalog."C",
    details text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE patchbay.call_slots (
    key text NOT NULL COLLATE pg_catalog."C",
    slot integer NOT NULL,
    owner text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE patchbay.checkpoints (
    run text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE patchbay.console_sessions (
    hash text NOT NULL COLLATE pg_catalog."C",
    link text COLLATE pg_catalog."C",
    expires_at bigint NOT NULL,
    identity text COLLATE pg_catalog."C"
);
CREATE TABLE patchbay.conversation_turns (
    conversation text NOT NULL COLLATE pg_catalog."C",
    number integer NOT NULL,
    input_tokens integer NOT NULL,
    output_tokens integer NOT NULL,
    body text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE patchbay.conversations (
    id text NOT NULL COLLATE pg_catalog."C",
    caller_id text NOT NULL COLLATE pg_catalog."C",
    title text NOT NULL COLLATE pg_catalog."C",
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    holder text COLLATE pg_catalog."C"
);
CREATE TABLE patchbay.durable_runs (
    id text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL COLLATE pg_catalog."C",
    owner text COLLATE pg_catalog."C",
    caller_id text NOT NULL COLLATE pg_catalog."C",
    task integer NOT NULL,
    resumable integer NOT NULL,
    round integer NOT NULL,
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    due_at bigint NOT NULL,
    stop text COLLATE pg_catalog."C",
    progress text COLLATE pg_catalog."C",
    origin text NOT NULL COLLATE pg_catalog."C",
    ending text COLLATE pg_catalog."C"
);
CREATE TABLE patchbay.events (
    id bigint NOT NULL,
    origin text NOT NULL COLLATE pg_catalog."C",
    topic text NOT NULL COLLATE pg_catalog."C",
    created_at bigint NOT NULL,
    payload text NOT NULL COLLATE pg_catalog."C"
);
CREATE SEQUENCE patchbay.events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE patchbay.events_id_seq OWNED BY patchbay.events.id;
CREATE TABLE patchbay.keys (
    id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    hash text NOT NULL COLLATE pg_catalog."C",
    grants text NOT NULL COLLATE pg_catalog."C",
    created_at bigint NOT NULL,
    expires_at bigint,
    last_used_at bigint,
    revoked_at bigint
);
CREATE TABLE patchbay.migrations (
    name text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE patchbay.oauth_items (
    id text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    payload text NOT NULL COLLATE pg_catalog."C",
    grant_id text COLLATE pg_catalog."C",
    lookup text COLLATE pg_catalog."C",
    consumed_at bigint,
    expires_at bigint
);
CREATE TABLE patchbay.personal_credentials (
    id text NOT NULL COLLATE pg_catalog."C",
    sealed text NOT NULL COLLATE pg_catalog."C",
    holder text COLLATE pg_catalog."C",
    caller_id text NOT NULL COLLATE pg_catalog."C",
    caller text NOT NULL COLLATE pg_catalog."C",
    server text NOT NULL COLLATE pg_catalog."C",
    connection text NOT NULL COLLATE pg_catalog."C",
    audience text NOT NULL COLLATE pg_catalog."C",
    connected_at bigint,
    refused_at bigint
);
CREATE TABLE patchbay.processes (
    tag text NOT NULL COLLATE pg_catalog."C",
    seen_at bigint NOT NULL,
    connected_at bigint NOT NULL
);
CREATE TABLE patchbay.questions (
    run text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL COLLATE pg_catalog."C",
    asked_at bigint NOT NULL,
    expires_at bigint NOT NULL,
    answered_by text COLLATE pg_catalog."C",
    problem text COLLATE pg_catalog."C",
    request text NOT NULL COLLATE pg_catalog."C",
    answer text COLLATE pg_catalog."C"
);
CREATE TABLE patchbay.rate_limits (
    key text NOT NULL COLLATE pg_catalog."C",
    points integer NOT NULL,
    expire bigint
);
CREATE TABLE patchbay.run_digests (
    from_id text NOT NULL COLLATE pg_catalog."C",
    to_id text NOT NULL COLLATE pg_catalog."C",
    runs integer NOT NULL,
    unfinished integer NOT NULL,
    digest text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE patchbay.runs (
    id text NOT NULL COLLATE pg_catalog."C",
    server text NOT NULL COLLATE pg_catalog."C",
    tool text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL COLLATE pg_catalog."C",
    started_at bigint NOT NULL,
    duration_ms double precision,
    caller_id text NOT NULL COLLATE pg_catalog."C",
    parent text COLLATE pg_catalog."C",
    conversation text COLLATE pg_catalog."C",
    owner text COLLATE pg_catalog."C",
    follows integer DEFAULT 0 NOT NULL,
    head text NOT NULL COLLATE pg_catalog."C",
    body text NOT NULL COLLATE pg_catalog."C",
    called_on text COLLATE pg_catalog."C",
    unused text COLLATE pg_catalog."C"
);
CREATE TABLE patchbay.secret_in_use (
    fingerprint text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE patchbay.service_grants (
    id text NOT NULL COLLATE pg_catalog."C",
    sealed text NOT NULL COLLATE pg_catalog."C",
    holder text COLLATE pg_catalog."C"
);
CREATE TABLE patchbay.serving (
    process text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE patchbay.session_preferences (
    session text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C",
    set_at bigint NOT NULL
);
CREATE TABLE patchbay.shared_files (
    name text NOT NULL COLLATE pg_catalog."C",
    content text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE patchbay.shared_identity (
    id text NOT NULL COLLATE pg_catalog."C",
    secret_check text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE patchbay.trigger_receipts (
    digest text NOT NULL COLLATE pg_catalog."C",
    run text NOT NULL COLLATE pg_catalog."C",
    created_at bigint NOT NULL
);
CREATE TABLE patchbay.trigger_states (
    kind text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE patchbay.versions (
    server text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    created_at bigint NOT NULL,
    author text COLLATE pg_catalog."C",
    removed integer NOT NULL,
    source text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY patchbay.events ALTER COLUMN id SET DEFAULT nextval('patchbay.events_id_seq'::regclass);
INSERT INTO patchbay.audit VALUES ('0myhmlmgz00vmh0hs', 1799088094979, 'local', 'local', 'server.saved', 'shop', '{"via":"push"}');
INSERT INTO patchbay.audit VALUES ('0myhmlmoy004455pq', 1799088095266, 'local', 'local', 'key.created', 'clerk', '{}');
INSERT INTO patchbay.checkpoints VALUES ('0myhmln6w00w0o4j5', '/steps.0@', 'eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIn0..8mkNCQDMUoGf0kH9.SCGTKmsDfcGPk0vBNzpXqfmF9ZWBCuE7s_KH6LhE53hBwCy8nmTRVopZ-fhae3roogD8lYQmmYCmWT-36wRS6O5TyUhkM6oEWZ4LgQkxlOXVKiCIyuCEcNYKol6Fpcn0r9LNIo-LF80NOgKfAuKnSt1Ec1ZA5mpSleM2DTsfYA.8BIHg6_2IvHnQQEqFRhpzw');
INSERT INTO patchbay.checkpoints VALUES ('0myhmln6w00w0o4j5', '/steps.1@', 'eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIn0..RPWPi-E6FUkPK59M.-eMD5GDl6TxANpMM1nG8OhKPT9xTMocD22P_H9KqnWHSCi25VMbz__LDlwW9OJUx0WD3JCvQQAJfRrPHBXz2KkEfYF4oKlSFHz9dIAc.PfnNYTVMj2oNwtgqx-mdBQ');
INSERT INTO patchbay.durable_runs VALUES ('0myhmln6w00w0o4j5', 'running', NULL, 'key:21ea2f3945a0', 0, 1, 0, 1799088095912, 1799088098070, 0, NULL, NULL, 'eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIn0..gM5-cmf5RM7C7nci.6uAGKU8YIB2njV--7keC_V3vvNt1pNdOGm3-zOYMuQnpIStH3gsiZUsuO9V8_ef9hbCzn39PX_WWPetP77jBtVlNhdu7LOGrvHD8DClC3Yj4mKPEu5k-Nnpd1rvc6QMaJq6y1FqhM9uFK3F2RrxTsoNVLGWzjmqhS-9Te7k5vEc-aeAUrBihbSEaWs1mpI7xrwFmrBVrBpAPMyBlRfnSSNRPVzQiQjleqlLh7HrkY1GHy8W1tXVtK4qyTtwLZ5qVGT3OfKLOvNDpq00Xcsa8vRBF8k3ocl04UeTT4NDpEfK-lveN1lhUxY2PcmqNDRsL3hSFzbNe8C5vH6GRqdiyOmd2n-6rfeZnfHgzX9kwIAoN-VAJAkPmGEPY--bxoQk8tnmf9fGszppe1rn0C4rd0RCtylkWVcQ0WagR7bMKHzsBLZzN3GC-ti3mY1XDHhpK8_RSko4AFvEB_NS-ICf7Bxb0ZYxymBLPP2j0aPnufgI.h-evPAjO_JdHSGjF1kKeIQ', NULL);
INSERT INTO patchbay.durable_runs VALUES ('0myhmln2o00w0o4j5', 'ok', NULL, 'trigger:shop/pushed', 1, 1, 0, 1799088095760, 1799088096079, 1799088156078, NULL, NULL, 'eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIn0..a_fk7HFmGXbMYP4e.1XVORq012dbSMkUGDOMHk3kB1FBB5j4-Ry1nA3vnlm2xLLSrCwvNu54XvZ1vD_pabHOshyuc5ASoWB5hmPPwQicbQuj0Smz7oYqEy1x66uq5FTjIP6M0SG4-ZyZ2m2ogFk4s9Nqabc3DIQwAdBX8wofUya7ecpxkU-JUtemfzJQMjz3UrRrS3XP8-VSHlaffnh3_3KHgUtLuls-Bbv5iYWo8AjB6lYNqYl-Kxl8WfKwhwTIlZXfROaqmgUczdomXTvTaQyUuNG_CmZwLSnt7brhxz4PeJwcwsY7lV8Pvo7WAkVYXN9iEYVtmbJ7zP3DsVmt0wBQpzNwp8H2uQjGOwSBnejzHFlHT2RJKLELS5_YSpR0XXaX6NNAAiGhmoz08wvWwL5X5LmuYynxbBOruvhJndVgveNJR5sC7vOXfMEILOOYYBy90RJXHW3RdReMKqu9PE8cv_wkn7JlDMGfK4Hza0c236q0I8Tud4NlB0gAxhoEpdZiHyMoIeps15lDyEqbTmj7_EU-9v2f_6-BSscxaD0fPUBc1823Qj9H5fB7fFlYrE4qYKqZuphHyPYuKdAqT6Dwff6WkZmE2X1-dftBGvqdGySfy31Jnwi8s8XWWwkxfZ_RVhJMCYbBp8Zt4O1XgEYDJW8gDWfWB7TDu4FZSxutUYieNUrP0xxqFsLdwzxmHRKbVr06_bO5jnlt2hWOMawyiWgUstJxIpPIL1_sfvIZh7vb6uu9rcLc0J-HCtZjo7viYZV19gLP94apxWpt4IvRvgsqumT7fCh-UpyZZ3Ydo3bICMOz3v3ZFVuoNyoNA3I4v34aGNdEshl2ux6mP_Cqj7VJ1oRyyigS3JB5Ry4_cTu6mqQvI5THOAZGhCCgLBE3ndep8Pdvce7WHUeq1dOWlqLdlgXjwO4-5rVCW6c2sfT73l6mKjm_buWDz0wmomgRb99ibaWaKSKUmtqs-Lf-P2SzS_je6xiBUyZAsznIbnGtYP6WesYMnhkbb-K7Ly4NcGhNs-1BoI0YndQ5yKDu7ahU8rw6j3lo4GiT_n08hhrdGgTU7aStX8yV0lLUGRj-X93Y89Q-qRV8oEOd45adYaiOiT90.AunBLMjUf02kCDj-nJiC_w', 'eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIn0..ogme9lttJnT-7klD.FAEUhF4D8tQi7qDm_nwer5ahS1X6kwCzCUJmGOFf2TM7SeT-byIXJxmFP6cshkVtIaum7RLAe0D38Bfgog.eu8m3hs6EePJLwxeuQrksA');
INSERT INTO patchbay.events VALUES (1, 'vmh0hs', 'workspace-changed', 1799088094976, 'null');
INSERT INTO patchbay.events VALUES (2, 'w0o4j5', 'durable-run-changed', 1799088095983, '"0myhmln6w00w0o4j5"');
INSERT INTO patchbay.events VALUES (3, 'w0o4j5', 'durable-run-changed', 1799088096099, '"0myhmln2o00w0o4j5"');
INSERT INTO patchbay.keys VALUES ('21ea2f3945a0', 'clerk', 'c2cd5ec2c5e0d8bfd3085c6abe7494760da7a60084b7ead341629791b327d55c', '{}', 1799088095264, NULL, 1799088095681, NULL);
INSERT INTO patchbay.migrations VALUES ('core');
INSERT INTO patchbay.migrations VALUES ('conversations');
INSERT INTO patchbay.migrations VALUES ('console-sessions');
INSERT INTO patchbay.migrations VALUES ('services');
INSERT INTO patchbay.migrations VALUES ('sign-in');
INSERT INTO patchbay.migrations VALUES ('durable-runs');
INSERT INTO patchbay.migrations VALUES ('replicas');
INSERT INTO patchbay.migrations VALUES ('run-series');
INSERT INTO patchbay.migrations VALUES ('whole-runs');
INSERT INTO patchbay.migrations VALUES ('short-heads');
INSERT INTO patchbay.migrations VALUES ('record-shares');
INSERT INTO patchbay.migrations VALUES ('full-indexes');
INSERT INTO patchbay.migrations VALUES ('personal-credentials');
INSERT INTO patchbay.migrations VALUES ('triggers');
INSERT INTO patchbay.migrations VALUES ('run-digests');
INSERT INTO patchbay.questions VALUES ('0myhmln6w00w0o4j5', 'ask', 'open', 1799088095918, 1799174495918, NULL, NULL, 'eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIn0..YCjWEzhfVS9_djoe.6QK0ZbpMcZptPScwT_T6yLZpIotAeXjRZGTvpEkDPATxpdR8znGhbaRwGaFrzumvHcQcb4v4JUu5LVuXoKCyydjNVQ8AKKX-Lfnob3JUbjxs4SrGc9nfNtHbLcbWLqMnmh8qir85TUNUA2oumvFKpbd06jlBFC3SqLqEXIh5Hvu0EmBh-izgCkSQZsmZ5mpXSiL8A9AYHR087QWkzwsb8nA0MnI0TIV6-vNP8BI-iFMXyJ1cFMhbOPH9F-2E2vaEtL2MOQgWZwzMgTrK30VSZGTti8ds3wAA_zro5TAGCzAvSBmj8NnOHU839x5KxlOg1MVVWsc0XN2sQTewzIg2FFZQcRALtPmx0iuVuezAMPbqfGd5QLynCRkWaw.AJTPQFRLtHeS_QkVGo0HRA', NULL);
INSERT INTO patchbay.runs VALUES ('0myhmln1o00w0o4j5', 'shop', 'greet', 'ok', 1799088095724, 0.399, 'key:21ea2f3945a0', NULL, NULL, NULL, 0, '{"version":1,"caller":{"id":"key:21ea2f3945a0","name":"clerk","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"}}', '{"request":{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"greet","arguments":{"who":"张伟"}}},"result":{"content":[{"type":"text","text":"Hello, 张伟"}]},"steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt":1799088095724,"durationMs":0.043,"attempts":1,"input":"张伟","output":"张伟"}]}', NULL, NULL);
INSERT INTO patchbay.runs VALUES ('0myhmln0j00w0o4j5', 'shop', 'greet', 'ok', 1799088095683, 36.165, 'key:21ea2f3945a0', NULL, NULL, NULL, 0, '{"version":1,"caller":{"id":"key:21ea2f3945a0","name":"clerk","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"}}', '{"request":{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"greet","arguments":{"who":"Ada"}}},"result":{"content":[{"type":"text","text":"Hello, Ada"}]},"steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt":1799088095717,"durationMs":0.517,"attempts":1,"input":"Ada","output":"Ada"}]}', NULL, NULL);
INSERT INTO patchbay.runs VALUES ('0myhmln1k00w0o4j5', 'shop', 'greet', 'ok', 1799088095720, 0.3, 'key:21ea2f3945a0', NULL, NULL, NULL, 0, '{"version":1,"caller":{"id":"key:21ea2f3945a0","name":"clerk","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"}}', '{"request":{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"greet","arguments":{"who":"Émile"}}},"result":{"content":[{"type":"text","text":"Hello, Émile"}]},"steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt":1799088095720,"durationMs":0.092,"attempts":1,"input":"Émile","output":"Émile"}]}', NULL, NULL);
INSERT INTO patchbay.runs VALUES ('0myhmln3b01w0o4j5', 'shop', 'greet', 'ok', 1799088095783, 0.242, 'key:21ea2f3945a0', '0myhmln3b00w0o4j5', NULL, NULL, 0, '{"version":1,"caller":{"id":"key:21ea2f3945a0","name":"clerk","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"}}', '{"request":{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"greet","arguments":{"who":"relay"}}},"result":{"content":[{"type":"text","text":"Hello, relay"}]},"steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt":1799088095783,"durationMs":0.047,"attempts":1,"input":"relay","output":"relay"}]}', NULL, NULL);
INSERT INTO patchbay.runs VALUES ('0myhmln3b00w0o4j5', 'shop', 'relay', 'ok', 1799088095783, 2.768, 'key:21ea2f3945a0', NULL, NULL, NULL, 0, '{"version":1,"caller":{"id":"key:21ea2f3945a0","name":"clerk","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"}}', '{"request":{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"relay","arguments":{}}},"result":{"content":[{"type":"text","text":"Hello, relay"}]},"steps":[{"id":"call#1","kind":"call","path":"steps.0","status":"ok","startedAt":1799088095783,"durationMs":2.375,"attempts":1,"childRun":"0myhmln3b01w0o4j5","input":{"tool":"shop/greet","args":{"who":"relay"}},"output":{"text":"Hello, relay","data":null,"content":[{"type":"text","text":"Hello, relay"}]}}]}', NULL, NULL);
INSERT INTO patchbay.runs VALUES ('0myhmln3j00w0o4j5', 'shop', 'stock', 'ok', 1799088095791, 48.4, 'key:21ea2f3945a0', NULL, NULL, NULL, 0, '{"version":1,"caller":{"id":"key:21ea2f3945a0","name":"clerk","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"},"argsPreview":"{}","error":null}', '{"request":{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"stock","arguments":{}}},"result":{"content":[{"type":"text","text":"d64079af0e25:0"}],"structuredContent":"d64079af0e25:2"},"steps":[{"id":"items","kind":"set","path":"steps.0","status":"ok","startedAt":1799088095835,"durationMs":3.204,"attempts":1,"input":"d64079af0e25:1","output":"d64079af0e25:1"}],"payloads":{"d64079af0e25=0":"d64079af0e25:2:text","d64079af0e25=1":[{"id":0,"name":"茶 0"},{"id":1,"name":"茶 1"},{"id":2,"name":"茶 2"},{"id":3,"name":"茶 3"},{"id":4,"name":"茶 4"},{"id":5,"name":"茶 5"},{"id":6,"name":"茶 6"},{"id":7,"name":"茶 7"},{"id":8,"name":"茶 8"},{"id":9,"name":"茶 9"},{"id":10,"name":"茶 10"},{"id":11,"name":"茶 11"},{"id":12,"name":"茶 12"},{"id":13,"name":"茶 13"},{"id":14,"name":"茶 14"},{"id":15,"name":"茶 15"},{"id":16,"name":"茶 16"},{"id":17,"name":"茶 17"},{"id":18,"name":"茶 18"},{"id":19,"name":"茶 19"},{"id":20,"name":"茶 20"},{"id":21,"name":"茶 21"},{"id":22,"name":"茶 22"},{"id":23,"name":"茶 23"},{"id":24,"name":"茶 24"},{"id":25,"name":"茶 25"},{"id":26,"name":"茶 26"},{"id":27,"name":"茶 27"},{"id":28,"name":"茶 28"},{"id":29,"name":"茶 29"},{"id":30,"name":"茶 30"},{"id":31,"name":"茶 31"},{"id":32,"name":"茶 32"},{"id":33,"name":"茶 33"},{"id":34,"name":"茶 34"},{"id":35,"name":"茶 35"},{"id":36,"name":"茶 36"},{"id":37,"name":"茶 37"},{"id":38,"name":"茶 38"},{"id":39,"name":"茶 39"},{"id":40,"name":"茶 40"},{"id":41,"name":"茶 41"},{"id":42,"name":"茶 42"},{"id":43,"name":"茶 43"},{"id":44,"name":"茶 44"},{"id":45,"name":"茶 45"},{"id":46,"name":"茶 46"},{"id":47,"name":"茶 47"},{"id":48,"name":"茶 48"},{"id":49,"name":"茶 49"},{"id":50,"name":"茶 50"},{"id":51,"name":"茶 51"},{"id":52,"name":"茶 52"},{"id":53,"name":"茶 53"},{"id":54,"name":"茶 54"},{"id":55,"name":"茶 55"},{"id":56,"name":"茶 56"},{"id":57,"name":"茶 57"},{"id":58,"name":"茶 58"},{"id":59,"name":"茶 59"},{"id":60,"name":"茶 60"},{"id":61,"name":"茶 61"},{"id":62,"name":"茶 62"},{"id":63,"name":"茶 63"},{"id":64,"name":"茶 64"},{"id":65,"name":"茶 65"},{"id":66,"name":"茶 66"},{"id":67,"name":"茶 67"},{"id":68,"name":"茶 68"},{"id":69,"name":"茶 69"},{"id":70,"name":"茶 70"},{"id":71,"name":"茶 71"},{"id":72,"name":"茶 72"},{"id":73,"name":"茶 73"},{"id":74,"name":"茶 74"},{"id":75,"name":"茶 75"},{"id":76,"name":"茶 76"},{"id":77,"name":"茶 77"},{"id":78,"name":"茶 78"},{"id":79,"name":"茶 79"}],"d64079af0e25=2":{"items":"d64079af0e25:1"}},"payloadTag":"d64079af0e25"}', NULL, NULL);
INSERT INTO patchbay.runs VALUES ('0myhmln6600w0o4j5', 'shop', 'complain', 'error', 1799088095886, 15.303, 'key:21ea2f3945a0', NULL, NULL, NULL, 0, '{"version":1,"caller":{"id":"key:21ea2f3945a0","name":"clerk","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"},"argsPreview":"{}","error":{"code":"failed","message":"No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. …","step":"fail#1"}}', '{"error":{"code":"failed","message":"No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. ","step":"fail#1"},"request":{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"complain","arguments":{}}},"result":{"content":[{"type":"text","text":"5349fc9af85f:0"}],"isError":true,"_meta":{"patchbay/error":{"code":"failed","step":"fail#1","run":"0myhmln6600w0o4j5"}}},"steps":[{"id":"fail#1","kind":"fail","path":"steps.0","status":"error","startedAt":1799088095886,"durationMs":10.279,"attempts":1,"error":{"code":"failed","message":"No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. ","step":"fail#1"},"input":"5349fc9af85f:0","output":null}],"payloads":{"5349fc9af85f=0":"No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. "},"payloadTag":"5349fc9af85f"}', NULL, NULL);
INSERT INTO patchbay.runs VALUES ('0myhmln2o00w0o4j5', 'shop', 'greet', 'ok', 1799088095760, 0.692, 'trigger:shop/pushed', NULL, NULL, NULL, 0, '{"version":1,"caller":{"id":"trigger:shop/pushed","scopes":[],"claims":{}},"client":{"via":"trigger","name":"webhook"},"argsPreview":"{\"who\":\"hook\"}","error":null}', '{"request":{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"greet","arguments":{"who":"hook"},"_meta":{"patchbay/event":{"type":"webhook","time":"2027-01-04T18:41:35.760Z","headers":{"host":"localhost:42833","connection":"keep-alive","content-type":"application/json","accept":"*/*","accept-language":"*","sec-fetch-mode":"cors","user-agent":"node","accept-encoding":"gzip, deflate","content-length":"14"},"query":{},"body":{"who":"hook"},"sender":"clerk"}}}},"result":{"content":[{"type":"text","text":"Hello, hook"}]},"steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt":1799088096066,"durationMs":0.375,"attempts":1,"input":"hook","output":"hook"}]}', NULL, NULL);
INSERT INTO patchbay.runs VALUES ('0myhmln6w00w0o4j5', 'shop', 'refund', 'waiting', 1799088095912, NULL, 'key:21ea2f3945a0', NULL, NULL, NULL, 0, '{"version":1,"caller":{"id":"key:21ea2f3945a0","name":"clerk","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"},"argsPreview":"{}","error":null}', '{"request":{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"refund","arguments":{}}},"result":null,"steps":[{"id":"amount","kind":"set","path":"steps.0","status":"ok","startedAt":1799088095917,"durationMs":0.502,"attempts":1,"input":42,"output":42},{"id":"ask#2","kind":"ask","path":"steps.1","status":"waiting","startedAt":1799088095918,"durationMs":null,"attempts":1,"input":{"message":"Refund it?"},"output":null}]}', NULL, NULL);
INSERT INTO patchbay.serving VALUES ('w0o4j5');
INSERT INTO patchbay.shared_files VALUES ('servers/shop.yaml', '"tools:\n  greet:\n    input: { type: object, properties: { who: { type: string } }, required: [who] }\n    steps:\n      - id: name\n        set: ${{ args.who }}\n    result: Hello, ${{ steps.name }}\n  relay:\n    steps:\n      - call: { tool: shop/greet, args: { who: relay } }\n  refund:\n    steps:\n      - id: amount\n        set: 42\n      - ask: { message: Refund it? }\n    result: Refunded ${{ steps.amount }}\n  complain:\n    steps:\n      - fail: ${{ ''No. ''.repeat(1500) }}\n  stock:\n    steps:\n      - id: items\n        set: \"${{ Array.from({ length: 80 }, (_, id) => ({ id, name: ''茶 '' + id })) }}\"\n    result:\n      items: ${{ steps.items }}\ntriggers:\n  pushed:\n    webhook: true\n    tool: greet\n    args: { who: \"${{ event.body.who }}\" }\n"');
INSERT INTO patchbay.shared_identity VALUES ('5f5bc940-15d5-476a-b1f4-de6895d8d80c', 'IjVmNWJjOTQwLTE1ZDUtNDc2YS1iMWY0LWRlNjg5NWQ4ZDgwYyI.6yNoGQfQYKNyZpirHc-gCBVS');
INSERT INTO patchbay.versions VALUES ('shop', 1, 1799088095584, NULL, 0, 'tools:
  greet:
    input: { type: object, properties: { who: { type: string } }, required: [who] }
    steps:
      - id: name
        set: ${{ args.who }}
    result: Hello, ${{ steps.name }}
  relay:
    steps:
      - call: { tool: shop/greet, args: { who: relay } }
  refund:
    steps:
      - id: amount
        set: 42
      - ask: { message: Refund it? }
    result: Refunded ${{ steps.amount }}
  complain:
    steps:
      - fail: ${{ ''No. ''.repeat(1500) }}
  stock:
    steps:
      - id: items
        set: "${{ Array.from({ length: 80 }, (_, id) => ({ id, name: ''茶 '' + id })) }}"
    result:
      items: ${{ steps.items }}
triggers:
  pushed:
    webhook: true
    tool: greet
    args: { who: "${{ event.body.who }}" }
');
SELECT pg_catalog.setval('patchbay.events_id_seq', 3, true);
ALTER TABLE ONLY patchbay.accounts
    ADD CONSTRAINT accounts_email_key UNIQUE (email);
ALTER TABLE ONLY patchbay.accounts
    ADD CONSTRAINT accounts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY patchbay.accounts
    ADD CONSTRAINT accounts_subject_key UNIQUE (subject);
ALTER TABLE ONLY patchbay.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (id);
ALTER TABLE ONLY patchbay.call_slots
    ADD CONSTRAINT call_slots_key PRIMARY KEY (key, slot);
ALTER TABLE ONLY patchbay.checkpoints
    ADD CONSTRAINT checkpoints_key PRIMARY KEY (run, name);
ALTER TABLE ONLY patchbay.console_sessions
    ADD CONSTRAINT console_sessions_link_key UNIQUE (link);
ALTER TABLE ONLY patchbay.console_sessions
    ADD CONSTRAINT console_sessions_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY patchbay.conversation_turns
    ADD CONSTRAINT conversation_turns_key PRIMARY KEY (conversation, number);
ALTER TABLE ONLY patchbay.conversations
    ADD CONSTRAINT conversations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY patchbay.durable_runs
    ADD CONSTRAINT durable_runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY patchbay.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY patchbay.keys
    ADD CONSTRAINT keys_hash_key UNIQUE (hash);
ALTER TABLE ONLY patchbay.keys
    ADD CONSTRAINT keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY patchbay.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (name);
ALTER TABLE ONLY patchbay.oauth_items
    ADD CONSTRAINT oauth_items_pkey PRIMARY KEY (id);
ALTER TABLE ONLY patchbay.personal_credentials
    ADD CONSTRAINT personal_credentials_pkey PRIMARY KEY (id);
ALTER TABLE ONLY patchbay.processes
    ADD CONSTRAINT processes_pkey PRIMARY KEY (tag);
ALTER TABLE ONLY patchbay.questions
    ADD CONSTRAINT questions_key PRIMARY KEY (run, key);
ALTER TABLE ONLY patchbay.rate_limits
    ADD CONSTRAINT rate_limits_pkey PRIMARY KEY (key);
ALTER TABLE ONLY patchbay.run_digests
    ADD CONSTRAINT run_digests_pkey PRIMARY KEY (from_id);
ALTER TABLE ONLY patchbay.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY patchbay.secret_in_use
    ADD CONSTRAINT secret_in_use_pkey PRIMARY KEY (fingerprint);
ALTER TABLE ONLY patchbay.service_grants
    ADD CONSTRAINT service_grants_pkey PRIMARY KEY (id);
ALTER TABLE ONLY patchbay.serving
    ADD CONSTRAINT serving_pkey PRIMARY KEY (process);
ALTER TABLE ONLY patchbay.session_preferences
    ADD CONSTRAINT session_preferences_key PRIMARY KEY (session, name);
ALTER TABLE ONLY patchbay.shared_files
    ADD CONSTRAINT shared_files_pkey PRIMARY KEY (name);
ALTER TABLE ONLY patchbay.shared_identity
    ADD CONSTRAINT shared_identity_pkey PRIMARY KEY (id);
ALTER TABLE ONLY patchbay.trigger_receipts
    ADD CONSTRAINT trigger_receipts_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY patchbay.trigger_states
    ADD CONSTRAINT trigger_states_key PRIMARY KEY (kind, name);
ALTER TABLE ONLY patchbay.versions
    ADD CONSTRAINT versions_key PRIMARY KEY (server, version);
CREATE INDEX conversations_by_age ON patchbay.conversations USING btree (updated_at);
CREATE INDEX conversations_by_caller ON patchbay.conversations USING btree (caller_id, updated_at);
CREATE INDEX credentials_by_caller ON patchbay.personal_credentials USING btree (caller_id);
CREATE INDEX durable_runs_by_due_at ON patchbay.durable_runs USING btree (due_at);
CREATE UNIQUE INDEX keys_by_name ON patchbay.keys USING btree (name) WHERE (revoked_at IS NULL);
CREATE INDEX large_runs ON patchbay.runs USING btree (id) WHERE ((octet_length(head) + octet_length(body)) > 32768);
CREATE INDEX oauth_items_expires_at ON patchbay.oauth_items USING btree (expires_at);
CREATE INDEX oauth_items_grant_id ON patchbay.oauth_items USING btree (grant_id);
CREATE INDEX oauth_items_lookup ON patchbay.oauth_items USING btree (lookup);
CREATE INDEX questions_by_status ON patchbay.questions USING btree (run, status);
CREATE INDEX runs_by_called_on ON patchbay.runs USING btree (called_on, id) WHERE (called_on IS NOT NULL);
CREATE INDEX runs_by_conversation ON patchbay.runs USING btree (conversation, id) WHERE (conversation IS NOT NULL);
CREATE INDEX runs_by_parent ON patchbay.runs USING btree (parent, id) WHERE (parent IS NOT NULL);
CREATE INDEX runs_by_status ON patchbay.runs USING btree (status, id) WHERE (status <> 'ok'::text);
CREATE INDEX runs_of_caller_id ON patchbay.runs USING btree (caller_id, id);
CREATE INDEX runs_of_server ON patchbay.runs USING btree (server, id);
CREATE INDEX runs_of_tool ON patchbay.runs USING btree (tool, id);
CREATE INDEX session_preferences_by_set_at ON patchbay.session_preferences USING btree (set_at);
CREATE INDEX trigger_receipts_by_age ON patchbay.trigger_receipts USING btree (created_at);
ALTER TABLE ONLY patchbay.conversation_turns
    ADD CONSTRAINT conversation_turns_conversation_fkey FOREIGN KEY (conversation) REFERENCES patchbay.conversations(id) ON DELETE CASCADE;
