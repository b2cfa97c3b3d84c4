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
    holder text COLLATE pg_catalog."C",
    frame text COLLATE pg_catalog."C"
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
CREATE TABLE patchbay.versions (
    server text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    created_at bigint NOT NULL,
    author text COLLATE pg_catalog."C",
    removed integer NOT NULL,
    source text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY patchbay.events ALTER COLUMN id SET DEFAULT nextval('patchbay.events_id_seq'::regclass);
INSERT INTO patchbay.audit VALUES ('0myesa5ps00d29jel', 1798916239216, 'local', 'local', 'server.saved', 'shop', '{"via":"push"}');
INSERT INTO patchbay.audit VALUES ('0myesa5tl00gwycb1', 1798916239353, 'local', 'local', 'key.created', 'reader', '{}');
INSERT INTO patchbay.checkpoints VALUES ('0myesaa7600yxm5kk', '/steps.0@', 'eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIn0..9-0FKFnETi17nGDP.hmUnyzjkNF8XRJ0zcbTObrGopGVQay6rk9qBRQu1YrdOtGOTcjPYwU7FyGZw9CooqFYc6pOm1j27mcFafHlqelKEZ5tw29CGqtfMrQLqg4IZ9QxNhWT8Ls2yLEAyp17czpzy6aLODdNp_lJGatkOglRSFg.WWubwnFTNGasoxXgMIdtzQ');
INSERT INTO patchbay.checkpoints VALUES ('0myesaa7600yxm5kk', '/steps.1@', 'eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIn0..ghWuoTu-4HL4qmLz.TZyldI-CguKawW4fJTfPmOi2vqX8ELJaC4q5ILMWcsqecYU0anEqYHd7raJXr84ec7o2lkG0yBC9Oe6HSP16_zDRnh7PjM2ZGEj5Gaw.qo3xLudDLmVdtNkcbcchUg');
INSERT INTO patchbay.durable_runs VALUES ('0myesaa7600yxm5kk', 'running', NULL, 'local', 0, 1, 0, 1798916245026, 1798916245047, 0, NULL, NULL, 'eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIn0..ILMtF_dkQqk12SWx.WUuPlxjGATS1m5fQko6q8pBtNql_Sns1PNJZgp9MgBz5gD2-DPnUnDfMyE0WNna7lEf1x0zZxr5SO-JKZmNVNQv_AThIq6A0sKAa9WsZ9V1ernuDv_qCbJmZ07zOaqMe4iJkIK37JeUB1DKJWDvsD6CG9cdteNdHdCFGe0Ybuo0DK0vs1MsHiB5IqpSkwjifovn5dSyIhh12ob9UfbJqxCI0N9bKQ_MOvTfVOY-0HdyTpdlyJbHpX3zfbQA47ydWnjRFNvP-8I-TDG1m2mKFC_SF1_UE-JgDG4_dyIlTufYuVSNJKCCLu77eio-FmyjuuRrIPe7TONTTsTZRZrttTCDevZqidO1p9S6C2iHCPGP9M5W7gJexRosjFEHEGJFJ7Xoorj03_L6GtULmRzBKc9s_BnhUf_2_I4FXWf3a3A.pxhV73Ge7_B1Pt_rhCuzvA', NULL);
INSERT INTO patchbay.events VALUES (1, 'd29jel', 'workspace-changed', 1798916239216, 'null');
INSERT INTO patchbay.events VALUES (2, 'yxm5kk', 'durable-run-changed', 1798916245039, '"0myesaa7600yxm5kk"');
INSERT INTO patchbay.keys VALUES ('852a261bb585', 'reader', '46bbe0db998cfa1249cb618090b890f2b8572c9a40063dbf2e2de2dfff8cabc2', '{}', 1798916239352, NULL, 1798916239552, NULL);
INSERT INTO patchbay.migrations VALUES ('core');
INSERT INTO patchbay.migrations VALUES ('conversations');
INSERT INTO patchbay.migrations VALUES ('console-sessions');
INSERT INTO patchbay.migrations VALUES ('services');
INSERT INTO patchbay.migrations VALUES ('sign-in');
INSERT INTO patchbay.migrations VALUES ('durable-runs');
INSERT INTO patchbay.migrations VALUES ('replicas');
INSERT INTO patchbay.migrations VALUES ('run-series');
INSERT INTO patchbay.questions VALUES ('0myesaa7600yxm5kk', 'ask', 'open', 1798916245027, 1799002645027, NULL, NULL, 'eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIn0..ZaWEW_wcpYOjNuEo.Mm6snmQGSzrg4fF3nYKglqJHiFkxWYapiZYkqyxytQKmvIO--A3Q4HqNG9UYoqQeHctoM8oJ85-b9eOnu85c_Z_WRMZmUPThgihxvhtZoGNHeZmU0H3WO4ai6b9SfNPXOT9fOgdLSCqPXo17slPS80oyT2FMz6svBQO8tbPwAIHl4l9pP1VgoFRmrAWRVbbjys4NMy7NS6BFn9dAjtEOYji6cP6IrtlsBVYgpj8_Ly_S8ADvQ4wL04Oht-TZePuniJTzeeLiufoJt75SAjZtEN-9LYtufOhtPfRQ4M1oWvQ-N3vBbymxmjO5pneDTjnHIDf4mX0aQ-QNC-G8WhWML7xj8MWOJYDvHGcyHn3_5cSNyIO0WMDAO3pA5w.HtFoAi_ypdikWy76IXrpdg', NULL);
INSERT INTO patchbay.runs VALUES ('0myesa5zz005mmax4', 'shop', 'greet', 'ok', 1798916239583, 0.104, 'key:852a261bb585', NULL, NULL, NULL, 0, '{"version":1,"caller":{"id":"key:852a261bb585","name":"reader","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"}}', '{"request":{"jsonrpc":"2.0","id":5,"method":"tools/call","params":{"name":"greet","arguments":{"who":"line\nbreak \u0001 0"}}},"result":{"content":[{"type":"text","text":"Hello, line\nbreak \u0001 0"}]},"steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt":1798916239583,"durationMs":0.046,"attempts":1,"input":"line\nbreak \u0001 0","output":"line\nbreak \u0001 0"}]}', NULL, NULL);
INSERT INTO patchbay.runs VALUES ('0myesa600005mmax4', 'shop', 'greet', 'ok', 1798916239584, 0.06, 'key:852a261bb585', NULL, NULL, NULL, 0, '{"version":1,"caller":{"id":"key:852a261bb585","name":"reader","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"}}', '{"request":{"jsonrpc":"2.0","id":6,"method":"tools/call","params":{"name":"greet","arguments":{"who":"ada 0"}}},"result":{"content":[{"type":"text","text":"Hello, ada 0"}]},"steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt":1798916239584,"durationMs":0.01,"attempts":1,"input":"ada 0","output":"ada 0"}]}', NULL, NULL);
INSERT INTO patchbay.runs VALUES ('0myesa601005mmax4', 'shop', 'greet', 'ok', 1798916239585, 0.118, 'key:852a261bb585', NULL, NULL, NULL, 0, '{"version":1,"caller":{"id":"key:852a261bb585","name":"reader","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"}}', '{"request":{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"greet","arguments":{"who":"北京 0"}}},"result":{"content":[{"type":"text","text":"Hello, 北京 0"}]},"steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt":1798916239585,"durationMs":0.012,"attempts":1,"input":"北京 0","output":"北京 0"}]}', NULL, NULL);
INSERT INTO patchbay.runs VALUES ('0myesa602005mmax4', 'shop', 'greet', 'ok', 1798916239586, 0.065, 'key:852a261bb585', NULL, NULL, NULL, 1, '{"version":1,"caller":{"id":"key:852a261bb585","name":"reader","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"}}', '{"request":{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"greet","arguments":{"who":"Иванов 0"}}},"result":{"content":[{"type":"text","text":"Hello, Иванов 0"}]},"steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt":1798916239586,"durationMs":0.012,"attempts":1,"input":"Иванов 0","output":"Иванов 0"}]}', NULL, NULL);
INSERT INTO patchbay.runs VALUES ('0myesa5z8005mmax4', 'shop', 'greet', 'ok', 1798916239556, 23.375, 'key:852a261bb585', NULL, NULL, NULL, 0, '', '{:1,:"Émile 0"}}},:"Hello, Émile 0"}]},:1798916239578,"durationMs":0.255,"attempts":1,"input":"Émile 0","output":"Émile 0"}]}', '0myesa5zw005mmax4', NULL);
INSERT INTO patchbay.runs VALUES ('0myesa5zw005mmax4', 'shop', 'greet', 'ok', 1798916239580, 0.072, 'key:852a261bb585', NULL, NULL, NULL, 1, '{"version":1,"caller":{"id":"key:852a261bb585","name":"reader","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"}}', '{:4,:"a \"quoted\" $& name 0"}}},:"Hello, a \"quoted\" $& name 0"}]},:1798916239580,"durationMs":0.011,"attempts":1,"input":"a \"quoted\" $& name 0","output":"a \"quoted\" $& name 0"}]}', NULL, '"request":{"jsonrpc":"2.0","id""method":"tools/call","params":{"name":"greet","arguments":{"who""result":{"content":[{"type":"text","text""steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt"');
INSERT INTO patchbay.runs VALUES ('0myesa6fv005mmax4', 'shop', 'greet', 'ok', 1798916240155, 0.128, 'key:852a261bb585', NULL, NULL, NULL, 0, '', '{:7,:"Émile 1"}}},:"Hello, Émile 1"}]},:1798916240156,"durationMs":0.023,"attempts":1,"input":"Émile 1","output":"Émile 1"}]}', '0myesa6fx015mmax4', NULL);
INSERT INTO patchbay.runs VALUES ('0myesa6fw005mmax4', 'shop', 'greet', 'ok', 1798916240156, 0.056, 'key:852a261bb585', NULL, NULL, NULL, 1, '', '{:8,:"Иванов 1"}}},:"Hello, Иванов 1"}]},:1798916240156,"durationMs":0.009,"attempts":1,"input":"Иванов 1","output":"Иванов 1"}]}', '0myesa6fx015mmax4', NULL);
INSERT INTO patchbay.runs VALUES ('0myesa6fw015mmax4', 'shop', 'greet', 'ok', 1798916240156, 0.082, 'key:852a261bb585', NULL, NULL, NULL, 1, '', '{:9,:"北京 1"}}},:"Hello, 北京 1"}]},:1798916240156,"durationMs":0.037,"attempts":1,"input":"北京 1","output":"北京 1"}]}', '0myesa6fx015mmax4', NULL);
INSERT INTO patchbay.runs VALUES ('0myesa6fw025mmax4', 'shop', 'greet', 'ok', 1798916240156, 0.073, 'key:852a261bb585', NULL, NULL, NULL, 1, '', '{:10,:"a \"quoted\" $& name 1"}}},:"Hello, a \"quoted\" $& name 1"}]},:1798916240156,"durationMs":0.017,"attempts":1,"input":"a \"quoted\" $& name 1","output":"a \"quoted\" $& name 1"}]}', '0myesa6fx015mmax4', NULL);
INSERT INTO patchbay.runs VALUES ('0myesa6fx005mmax4', 'shop', 'greet', 'ok', 1798916240157, 0.078, 'key:852a261bb585', NULL, NULL, NULL, 1, '', '{:11,:"line\nbreak \u0001 1"}}},:"Hello, line\nbreak \u0001 1"}]},:1798916240157,"durationMs":0.026,"attempts":1,"input":"line\nbreak \u0001 1","output":"line\nbreak \u0001 1"}]}', '0myesa6fx015mmax4', NULL);
INSERT INTO patchbay.runs VALUES ('0myesa6fx015mmax4', 'shop', 'greet', 'ok', 1798916240157, 0.072, 'key:852a261bb585', NULL, NULL, NULL, 1, '{"version":1,"caller":{"id":"key:852a261bb585","name":"reader","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"}}', '{:12,:"ada 1"}}},:"Hello, ada 1"}]},:1798916240157,"durationMs":0.015,"attempts":1,"input":"ada 1","output":"ada 1"}]}', NULL, '"request":{"jsonrpc":"2.0","id""method":"tools/call","params":{"name":"greet","arguments":{"who""result":{"content":[{"type":"text","text""steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt"');
INSERT INTO patchbay.runs VALUES ('0myesa6of005mmax4', 'shop', 'greet', 'ok', 1798916240463, 0.16, 'key:852a261bb585', NULL, NULL, NULL, 0, '', '{:13,:"Émile 2"}}},:"Hello, Émile 2"}]},:1798916240463,"durationMs":0.027,"attempts":1,"input":"Émile 2","output":"Émile 2"}]}', '0myesa6og005mmax4', NULL);
INSERT INTO patchbay.runs VALUES ('0myesa6og005mmax4', 'shop', 'greet', 'ok', 1798916240464, 0.094, 'key:852a261bb585', NULL, NULL, NULL, 1, '{"version":1,"caller":{"id":"key:852a261bb585","name":"reader","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"}}', '{:14,:"Иванов 2"}}},:"Hello, Иванов 2"}]},:1798916240464,"durationMs":0.012,"attempts":1,"input":"Иванов 2","output":"Иванов 2"}]}', NULL, '"request":{"jsonrpc":"2.0","id""method":"tools/call","params":{"name":"greet","arguments":{"who""result":{"content":[{"type":"text","text""steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt"');
INSERT INTO patchbay.runs VALUES ('0myesa6oh005mmax4', 'shop', 'greet', 'ok', 1798916240465, 0.114, 'key:852a261bb585', NULL, NULL, NULL, 1, '{"version":1,"caller":{"id":"key:852a261bb585","name":"reader","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"}}', '{"request":{"jsonrpc":"2.0","id":15,"method":"tools/call","params":{"name":"greet","arguments":{"who":"北京 2"}}},"result":{"content":[{"type":"text","text":"Hello, 北京 2"}]},"steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt":1798916240465,"durationMs":0.016,"attempts":1,"input":"北京 2","output":"北京 2"}]}', NULL, NULL);
INSERT INTO patchbay.runs VALUES ('0myesa6oi005mmax4', 'shop', 'greet', 'ok', 1798916240466, 0.088, 'key:852a261bb585', NULL, NULL, NULL, 1, '{"version":1,"caller":{"id":"key:852a261bb585","name":"reader","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"}}', '{"request":{"jsonrpc":"2.0","id":16,"method":"tools/call","params":{"name":"greet","arguments":{"who":"a \"quoted\" $& name 2"}}},"result":{"content":[{"type":"text","text":"Hello, a \"quoted\" $& name 2"}]},"steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt":1798916240466,"durationMs":0.041,"attempts":1,"input":"a \"quoted\" $& name 2","output":"a \"quoted\" $& name 2"}]}', NULL, NULL);
INSERT INTO patchbay.runs VALUES ('0myesa6x1005mmax4', 'shop', 'greet', 'ok', 1798916240773, 0.125, 'key:852a261bb585', NULL, NULL, NULL, 0, '', '{:19,:"Émile 3"}}},:"Hello, Émile 3"}]},:1798916240773,"durationMs":0.025,"attempts":1,"input":"Émile 3","output":"Émile 3"}]}', '0myesa6x1055mmax4', NULL);
INSERT INTO patchbay.runs VALUES ('0myesa6oj005mmax4', 'shop', 'greet', 'ok', 1798916240467, 0.084, 'key:852a261bb585', NULL, NULL, NULL, 1, '{"version":1,"caller":{"id":"key:852a261bb585","name":"reader","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"}}', '{"request":{"jsonrpc":"2.0","id":17,"method":"tools/call","params":{"name":"greet","arguments":{"who":"line\nbreak \u0001 2"}}},"result":{"content":[{"type":"text","text":"Hello, line\nbreak \u0001 2"}]},"steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt":1798916240467,"durationMs":0.035,"attempts":1,"input":"line\nbreak \u0001 2","output":"line\nbreak \u0001 2"}]}', NULL, NULL);
INSERT INTO patchbay.runs VALUES ('0myesa6x1015mmax4', 'shop', 'greet', 'ok', 1798916240773, 0.06, 'key:852a261bb585', NULL, NULL, NULL, 1, '', '{:20,:"Иванов 3"}}},:"Hello, Иванов 3"}]},:1798916240773,"durationMs":0.032,"attempts":1,"input":"Иванов 3","output":"Иванов 3"}]}', '0myesa6x1055mmax4', NULL);
INSERT INTO patchbay.runs VALUES ('0myesa6x1025mmax4', 'shop', 'greet', 'ok', 1798916240773, 0.028, 'key:852a261bb585', NULL, NULL, NULL, 1, '', '{:21,:"北京 3"}}},:"Hello, 北京 3"}]},:1798916240773,"durationMs":0.006,"attempts":1,"input":"北京 3","output":"北京 3"}]}', '0myesa6x1055mmax4', NULL);
INSERT INTO patchbay.runs VALUES ('0myesa6x1035mmax4', 'shop', 'greet', 'ok', 1798916240773, 0.019, 'key:852a261bb585', NULL, NULL, NULL, 1, '', '{:22,:"a \"quoted\" $& name 3"}}},:"Hello, a \"quoted\" $& name 3"}]},:1798916240773,"durationMs":0.003,"attempts":1,"input":"a \"quoted\" $& name 3","output":"a \"quoted\" $& name 3"}]}', '0myesa6x1055mmax4', NULL);
INSERT INTO patchbay.runs VALUES ('0myesa6x1045mmax4', 'shop', 'greet', 'ok', 1798916240773, 0.059, 'key:852a261bb585', NULL, NULL, NULL, 1, '', '{:23,:"line\nbreak \u0001 3"}}},:"Hello, line\nbreak \u0001 3"}]},:1798916240773,"durationMs":0.038,"attempts":1,"input":"line\nbreak \u0001 3","output":"line\nbreak \u0001 3"}]}', '0myesa6x1055mmax4', NULL);
INSERT INTO patchbay.runs VALUES ('0myesa6x1055mmax4', 'shop', 'greet', 'ok', 1798916240773, 0.017, 'key:852a261bb585', NULL, NULL, NULL, 1, '{"version":1,"caller":{"id":"key:852a261bb585","name":"reader","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"}}', '{:24,:"ada 3"}}},:"Hello, ada 3"}]},:1798916240773,"durationMs":0.004,"attempts":1,"input":"ada 3","output":"ada 3"}]}', NULL, '"request":{"jsonrpc":"2.0","id""method":"tools/call","params":{"name":"greet","arguments":{"who""result":{"content":[{"type":"text","text""steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt"');
INSERT INTO patchbay.runs VALUES ('0myesa6x5015mmax4', 'shop', 'greet', 'ok', 1798916240777, 0.056, 'key:852a261bb585', '0myesa6x5005mmax4', NULL, NULL, 1, '{"version":1,"caller":{"id":"key:852a261bb585","name":"reader","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"}}', '{"request":{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"greet","arguments":{"who":"relay"}}},"result":{"content":[{"type":"text","text":"Hello, relay"}]},"steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt":1798916240777,"durationMs":0.011,"attempts":1,"input":"relay","output":"relay"}]}', NULL, NULL);
INSERT INTO patchbay.runs VALUES ('0myesa6x5005mmax4', 'shop', 'relay', 'ok', 1798916240777, 0.906, 'key:852a261bb585', NULL, NULL, NULL, 0, '{"version":1,"caller":{"id":"key:852a261bb585","name":"reader","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"}}', '{"request":{"jsonrpc":"2.0","id":25,"method":"tools/call","params":{"name":"relay","arguments":{}}},"result":{"content":[{"type":"text","text":"Hello, relay"}]},"steps":[{"id":"call#1","kind":"call","path":"steps.0","status":"ok","startedAt":1798916240777,"durationMs":0.811,"attempts":1,"input":{"tool":"shop/greet","args":{"who":"relay"}},"output":{"text":"Hello, relay","data":null,"content":[{"type":"text","text":"Hello, relay"}]},"childRun":"0myesa6x5015mmax4"}]}', NULL, NULL);
INSERT INTO patchbay.runs VALUES ('0myesa6x7005mmax4', 'shop', 'greet', 'error', 1798916240779, 1.991, 'key:852a261bb585', NULL, NULL, NULL, 1, '{"version":1,"caller":{"id":"key:852a261bb585","name":"reader","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"},"error":{"code":"invalid_arguments","message":"Invalid arguments for greet: \"who\" is required.","details":{"faults":["\"who\" is required"]}}}', '{"request":{"jsonrpc":"2.0","id":26,"method":"tools/call","params":{"name":"greet","arguments":{}}},"result":{"content":[{"type":"text","text":"Invalid arguments for greet: \"who\" is required."}],"isError":true,"_meta":{"patchbay/error":{"code":"invalid_arguments","run":"0myesa6x7005mmax4"}}},"steps":[]}', NULL, NULL);
INSERT INTO patchbay.runs VALUES ('0myesa6xa005mmax4', 'shop', 'complain', 'error', 1798916240782, 52.543, 'key:852a261bb585', NULL, NULL, NULL, 0, '{"version":1,"caller":{"id":"key:852a261bb585","name":"reader","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"},"argsPreview":"{}","error":{"code":"failed","message":"No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. ","step":"fail#1"}}', '{"request":{"jsonrpc":"2.0","id":27,"method":"tools/call","params":{"name":"complain","arguments":{}}},"result":{"content":[{"type":"text","text":"No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. "}],"isError":true,"_meta":{"patchbay/error":{"code":"failed","step":"fail#1","run":"0myesa6xa005mmax4"}}},"steps":[{"id":"fail#1","kind":"fail","path":"steps.0","status":"error","startedAt":1798916240833,"durationMs":2.047,"attempts":1,"input":"No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. ","output":null,"error":{"code":"failed","message":"No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. ","step":"fail#1"}}]}', NULL, NULL);
INSERT INTO patchbay.runs VALUES ('0myesaa7600yxm5kk', 'shop', 'refund', 'waiting', 1798916245026, NULL, 'local', NULL, NULL, NULL, 0, '{"version":1,"caller":{"id":"local","name":"local","scopes":[],"claims":{}},"client":{"via":"cli"},"argsPreview":"{}","error":null}', '{"request":{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"refund","arguments":{}}},"result":null,"steps":[{"id":"amount","kind":"set","path":"steps.0","status":"ok","startedAt":1798916245027,"durationMs":0.356,"attempts":1,"input":42,"output":42},{"id":"ask#2","kind":"ask","path":"steps.1","status":"waiting","startedAt":1798916245027,"durationMs":null,"attempts":1,"input":{"message":"Refund it?"},"output":null}]}', NULL, NULL);
INSERT INTO patchbay.runs VALUES ('0myesa6ok005mmax4', 'shop', 'greet', 'ok', 1798916240468, 0.104, 'key:852a261bb585', NULL, NULL, NULL, 1, '{"version":1,"caller":{"id":"key:852a261bb585","name":"reader","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"}}', '{"request":{"jsonrpc":"2.0","id":18,"method":"tools/call","params":{"name":"greet","arguments":{"who":"ada 2"}}},"result":{"content":[{"type":"text","text":"Hello, ada 2"}]},"steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt":1798916240468,"durationMs":0.044,"attempts":1,"input":"ada 2","output":"ada 2"}]}', NULL, NULL);
INSERT INTO patchbay.serving VALUES ('5mmax4');
INSERT INTO patchbay.shared_files VALUES ('servers/shop.yaml', '"tools:\n  greet:\n    input: { type: object, properties: { who: { type: string } }, required: [who] }\n    steps:\n      - id: name\n        set: ${{ args.who }}\n    result: Hello, ${{ steps.name }}\n  relay:\n    steps:\n      - call: { tool: shop/greet, args: { who: relay } }\n  refund:\n    steps:\n      - id: amount\n        set: 42\n      - ask: { message: Refund it? }\n    result: Refunded ${{ steps.amount }}\n  complain:\n    steps:\n      - fail: ${{ ''No. ''.repeat(1500) }}\n"');
INSERT INTO patchbay.shared_identity VALUES ('593445c9-7671-4b1e-9c92-d70b9a9192e5', 'IjU5MzQ0NWM5LTc2NzEtNGIxZS05YzkyLWQ3MGI5YTkxOTJlNSI.nMgDdRF-gn9Dms55uRIJTa-x');
INSERT INTO patchbay.versions VALUES ('shop', 1, 1798916239504, NULL, 0, 'tools:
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
');
SELECT pg_catalog.setval('patchbay.events_id_seq', 2, true);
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
ALTER TABLE ONLY patchbay.processes
    ADD CONSTRAINT processes_pkey PRIMARY KEY (tag);
ALTER TABLE ONLY patchbay.questions
    ADD CONSTRAINT questions_key PRIMARY KEY (run, key);
ALTER TABLE ONLY patchbay.rate_limits
    ADD CONSTRAINT rate_limits_pkey PRIMARY KEY (key);
ALTER TABLE ONLY patchbay.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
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
ALTER TABLE ONLY patchbay.versions
    ADD CONSTRAINT versions_key PRIMARY KEY (server, version);
CREATE INDEX conversations_by_age ON patchbay.conversations USING btree (updated_at);
CREATE INDEX conversations_by_caller ON patchbay.conversations USING btree (caller_id, updated_at);
CREATE INDEX durable_runs_by_due_at ON patchbay.durable_runs USING btree (due_at);
CREATE UNIQUE INDEX keys_by_name ON patchbay.keys USING btree (name) WHERE (revoked_at IS NULL);
CREATE INDEX large_runs ON patchbay.runs USING btree (id) WHERE ((octet_length(head) + octet_length(body)) > 32768);
CREATE INDEX oauth_items_expires_at ON patchbay.oauth_items USING btree (expires_at);
CREATE INDEX oauth_items_grant_id ON patchbay.oauth_items USING btree (grant_id);
CREATE INDEX oauth_items_lookup ON patchbay.oauth_items USING btree (lookup);
CREATE INDEX questions_by_status ON patchbay.questions USING btree (run, status);
CREATE INDEX runs_by_caller_id ON patchbay.runs USING btree (caller_id, id) WHERE (follows = 0);
CREATE INDEX runs_by_conversation ON patchbay.runs USING btree (conversation, id) WHERE (conversation IS NOT NULL);
CREATE INDEX runs_by_parent ON patchbay.runs USING btree (parent, id) WHERE (parent IS NOT NULL);
CREATE INDEX runs_by_server ON patchbay.runs USING btree (server, id) WHERE (follows = 0);
CREATE INDEX runs_by_status ON patchbay.runs USING btree (status, id) WHERE (status <> 'ok'::text);
CREATE INDEX runs_by_tool ON patchbay.runs USING btree (tool, id) WHERE (follows = 0);
CREATE INDEX session_preferences_by_set_at ON patchbay.session_preferences USING btree (set_at);
ALTER TABLE ONLY patchbay.conversation_turns
    ADD CONSTRAINT conversation_turns_conversation_fkey FOREIGN KEY (conversation) REFERENCES patchbay.conversations(id) ON DELETE CASCADE;
