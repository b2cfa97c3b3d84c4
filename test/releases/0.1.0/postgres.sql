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
    body text NOT NULL COLLATE pg_catalog."C"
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
INSERT INTO patchbay.audit VALUES ('0myei7zrg004y2mqn', 1798899342028, 'local', 'local', 'key.created', 'reader', '{}');
INSERT INTO patchbay.audit VALUES ('0myei81sb008e717e', 1798899344651, 'local', 'local', 'server.saved', 'shop', '{"via":"push"}');
INSERT INTO patchbay.checkpoints VALUES ('0myei813r00dxuxz4', '/steps.0@', 'eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIn0..Aq05L8BFMlEI5i4d.fDL2k_k9T2LSRRVgAwr3jWdJsf566jE-M13CsMN14khygxfPVEFYxY0NeeyagVxdoblnVAl9ZNC_fjhTBo8ut169SysOGjbZXQBeKs5UdqEtk0wCQsbkJIb6627Yvb-gZKHxpSs_-Osz1lPlSYikTi8uxg.FwekUkLmXcZCKjBwpGztdw');
INSERT INTO patchbay.checkpoints VALUES ('0myei813r00dxuxz4', '/steps.1@', 'eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIn0..uULH3fpwu6EB9efU.nojX69Yb3CmKPmJs5tpzsWwXl7oO8Oi3TnmOkQRkII45bT5ll21RfVIV9hkzHlZaE0euSHzoD2py7rM2TfxKC7lL_S8CiPTuiVv8ZcY._jYf3wv2yoUyxhiukMCrJg');
INSERT INTO patchbay.durable_runs VALUES ('0myei813r00dxuxz4', 'running', NULL, 'local', 0, 1, 0, 1798899343767, 1798899343782, 0, NULL, NULL, 'eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIn0..yDYBDEXjpuOo2dtH.GuIi3X99G7NJan1xA4ZPE4semjg9VWSLi8V7Z804LSGgu8eUwrjD48jEvWUlxGyp2UM3tTZHEzIDkwKAYEywldDsMgTRZTG0Oh5mOEWEMcqiKYN_Rix3VMkswurcdiPdVUo8hH8vp2e1jWUlB6pkpLXaYpTznqjISEDgy18kDgth0bahu8Q_OZvGkVtxMgsIFNbgIm8UiZdqQJ33f034iGgA26o3aWT-Kw9S0Ap7JeFbD74iRmuLNTE_AaO13QOGpn0m1N0DdWWb8-ltA7NWufEBxYJMASoqYwozwRzIT-Dk5DbjuQyQ-TCbp1Fjn8BPfth0XcHETYoak3nL1jG41qcqT9lo8zxAea3MmTDDcPhXMlA8Bvktz63bWjY9JbsIj66HZ3h1M3quxBcE_i73Vd8m1rhPRJF64eWBdlBwRw.xPZNN3pkrsodYBZ1lICOrw', NULL);
INSERT INTO patchbay.events VALUES (1, '8e717e', 'workspace-changed', 1798899344651, 'null');
INSERT INTO patchbay.keys VALUES ('410b5fedf765', 'reader', '98e35aca642fa9ed57f8969c23fa24f8b46f4bdbce6318f872359620824a2562', '{}', 1798899342027, NULL, 1798899343578, NULL);
INSERT INTO patchbay.migrations VALUES ('core');
INSERT INTO patchbay.migrations VALUES ('conversations');
INSERT INTO patchbay.migrations VALUES ('console-sessions');
INSERT INTO patchbay.migrations VALUES ('services');
INSERT INTO patchbay.migrations VALUES ('sign-in');
INSERT INTO patchbay.migrations VALUES ('durable-runs');
INSERT INTO patchbay.migrations VALUES ('replicas');
INSERT INTO patchbay.questions VALUES ('0myei813r00dxuxz4', 'ask', 'open', 1798899343769, 1798985743769, NULL, NULL, 'eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIn0..ohSX64sjNkE_zDjt.S2pFMHog_XXhFUQ7pTDohbXcvmOmUJEeXPVJPocZMFd_TEw_LriC-EB0wDYvkbnCbGQqxGsEU1G98fEi6FEnTBPRA-3mBiFGg9LvK1ddvhKeDVSf6pxxFhLaZf1yjwTu6uJtE4W8UTg8lDjsnLQshOTWanJ-8YxqP0Zg1_qcEx0MHoBwlk_MzOIKnMX2bggJK8hbcBOKLrrhwznWBptdan3vvkTsLdeNn6DHeE2TNGXdR-YZi7GLSMpZ4nwaAvEriV2lkwgDWdYaQkfKFxgzsD6C7mjfsxFMNMndGFYVB35ljBoQzzrTpaA8poq4m28BaOKeIXYOQ-X_NIfl09qYEQM8veMC67tWYn3wS83DC51H9r3Uvhozu-Rpuw.lPCKMZuFU1oMzUhpdAPfbg', NULL);
INSERT INTO patchbay.runs VALUES ('0myei80yl00hxzbjw', 'shop', 'greet', 'error', 1798899343581, 23.838, 'key:410b5fedf765', NULL, NULL, NULL, 0, '{"version":1,"caller":{"id":"key:410b5fedf765","name":"reader","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"},"argsPreview":"{}","error":{"code":"invalid_arguments","message":"Invalid arguments for greet: \"who\" is required.","details":{"faults":["\"who\" is required"]}}}', '{"request":{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"greet","arguments":{}}},"result":{"content":[{"type":"text","text":"Invalid arguments for greet: \"who\" is required."}],"isError":true,"_meta":{"patchbay/error":{"code":"invalid_arguments","run":"0myei80yl00hxzbjw"}}},"steps":[]}');
INSERT INTO patchbay.runs VALUES ('0myei80zh00hxzbjw', 'shop', 'relay', 'ok', 1798899343613, 1.025, 'key:410b5fedf765', NULL, NULL, NULL, 0, '{"version":1,"caller":{"id":"key:410b5fedf765","name":"reader","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"},"argsPreview":"{}"}', '{"request":{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"relay","arguments":{}}},"result":{"content":[{"type":"text","text":"Hello, relay"}]},"steps":[{"id":"call#1","kind":"call","path":"steps.0","status":"ok","startedAt":1798899343613,"durationMs":0.661,"attempts":1,"input":{"tool":"shop/greet","args":{"who":"relay"}},"output":{"text":"Hello, relay","data":null,"content":[{"type":"text","text":"Hello, relay"}]},"childRun":"0myei80zi00hxzbjw"}]}');
INSERT INTO patchbay.runs VALUES ('0myei80zi00hxzbjw', 'shop', 'greet', 'ok', 1798899343614, 0.25, 'key:410b5fedf765', '0myei80zh00hxzbjw', NULL, NULL, 0, '{"version":1,"caller":{"id":"key:410b5fedf765","name":"reader","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"},"argsPreview":"{\"who\":\"relay\"}"}', '{"request":{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"greet","arguments":{"who":"relay"}}},"result":{"content":[{"type":"text","text":"Hello, relay"}]},"steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt":1798899343614,"durationMs":0.086,"attempts":1,"input":"relay","output":"relay"}]}');
INSERT INTO patchbay.runs VALUES ('0myei80zl00hxzbjw', 'shop', 'greet', 'ok', 1798899343617, 0.062, 'key:410b5fedf765', NULL, NULL, NULL, 1, '{"version":1,"caller":{"id":"key:410b5fedf765","name":"reader","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"},"argsPreview":"{\"who\":\"Ada\"}"}', '{"request":{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"greet","arguments":{"who":"Ada"}}},"result":{"content":[{"type":"text","text":"Hello, Ada"}]},"steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt":1798899343617,"durationMs":0.012,"attempts":1,"input":"Ada","output":"Ada"}]}');
INSERT INTO patchbay.runs VALUES ('0myei80zm00hxzbjw', 'shop', 'greet', 'ok', 1798899343618, 0.083, 'key:410b5fedf765', NULL, NULL, NULL, 1, '{"version":1,"caller":{"id":"key:410b5fedf765","name":"reader","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"},"argsPreview":"{\"who\":\"张伟\"}"}', '{"request":{"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"name":"greet","arguments":{"who":"张伟"}}},"result":{"content":[{"type":"text","text":"Hello, 张伟"}]},"steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt":1798899343618,"durationMs":0.01,"attempts":1,"input":"张伟","output":"张伟"}]}');
INSERT INTO patchbay.runs VALUES ('0myei80zm01hxzbjw', 'shop', 'greet', 'ok', 1798899343618, 0.062, 'key:410b5fedf765', NULL, NULL, NULL, 1, '{"version":1,"caller":{"id":"key:410b5fedf765","name":"reader","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"},"argsPreview":"{\"who\":\"Zoë\"}"}', '{"request":{"jsonrpc":"2.0","id":5,"method":"tools/call","params":{"name":"greet","arguments":{"who":"Zoë"}}},"result":{"content":[{"type":"text","text":"Hello, Zoë"}]},"steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt":1798899343618,"durationMs":0.019,"attempts":1,"input":"Zoë","output":"Zoë"}]}');
INSERT INTO patchbay.runs VALUES ('0myei813r00dxuxz4', 'shop', 'refund', 'waiting', 1798899343767, NULL, 'local', NULL, NULL, NULL, 0, '{"version":1,"caller":{"id":"local","name":"local","scopes":[],"claims":{}},"client":{"via":"cli"},"argsPreview":"{}"}', '{"request":{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"refund","arguments":{}}},"result":null,"steps":[{"id":"amount","kind":"set","path":"steps.0","status":"ok","startedAt":1798899343768,"durationMs":0.391,"attempts":1,"input":42,"output":42},{"id":"ask#2","kind":"ask","path":"steps.1","status":"waiting","startedAt":1798899343769,"durationMs":null,"attempts":1,"input":{"message":"Refund it?"},"output":null}]}');
INSERT INTO patchbay.serving VALUES ('hxzbjw');
INSERT INTO patchbay.shared_files VALUES ('servers/shop.yaml', '"tools:\n  greet:\n    input: { type: object, properties: { who: { type: string } }, required: [who] }\n    steps:\n      - id: name\n        set: ${{ args.who }}\n    result: Hello, ${{ steps.name }}\n  relay:\n    steps:\n      - call: { tool: shop/greet, args: { who: relay } }\n  refund:\n    steps:\n      - id: amount\n        set: 42\n      - ask: { message: Refund it? }\n    result: Refunded ${{ steps.amount }}\n"');
INSERT INTO patchbay.shared_identity VALUES ('5f6ea7fe-9e6c-40d2-9945-c41aaef75827', 'IjVmNmVhN2ZlLTllNmMtNDBkMi05OTQ1LWM0MWFhZWY3NTgyNyI.L_IOMqq9DwEvCtfrQXJkiClc');
INSERT INTO patchbay.versions VALUES ('shop', 1, 1798899342160, NULL, 0, 'tools:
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
');
SELECT pg_catalog.setval('patchbay.events_id_seq', 1, true);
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
