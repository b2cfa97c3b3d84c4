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
    signed_in_at bigint,
    issuers text COLLATE pg_catalog."C"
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
    process text NOT NULL COLLATE pg_catalog."C",
    address text COLLATE pg_catalog."C"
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
INSERT INTO patchbay.audit VALUES ('0myhu6eaw00qqwby6', 1799100821480, 'local', 'local', 'server.saved', 'shop', '{"via":"push"}');
INSERT INTO patchbay.audit VALUES ('0myhu6egz00pxb1pl', 1799100821699, 'local', 'local', 'key.created', 'clerk', '{}');
INSERT INTO patchbay.checkpoints VALUES ('0myhu6ggd00qtyn18', '/steps.0@', 'eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIn0..KvUOOw2WrQCD8JeY.Gbl9xGne56i-GZ1fr5jHInnLFy8XN5BDHxk1rK1yNEs8cIppSw3H_ms-QfzdczYXcoD8tP7oDa8kLaBfW9ytLxq_fDIVfmuZW-ddJ-018Uj4AJWXUDU8iJK-GcH-7OonwGmp2afd3-ddyA_TtL25XC9j_kPVhPWop1YZ5PVF3g.MWj7rR_3XmkmqoT6fehfFg');
INSERT INTO patchbay.checkpoints VALUES ('0myhu6ggd00qtyn18', '/steps.1@', 'eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIn0..5T7IbIpFsg-vzQFj.1NByC7RPUW-aWTsWbyI__lN9Nz3fjsWrP2Pat4M5D_cw5x3sd4xwVc9OfH3CBTBM95shCTX-x2hSZwuSi9u_pVCrz0xemH1zhkZc1Kw.fDeMobs5HqUjQayEtoFAfw');
INSERT INTO patchbay.durable_runs VALUES ('0myhu6ggd00qtyn18', 'running', NULL, 'key:77883fca0e9d', 0, 1, 0, 1799100824269, 1799100824299, 0, NULL, NULL, 'eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIn0..H4pGCQF13p0zw1AF.3iyGyCX_N5MSOK2OukTnpx_zKr8Hi9uylMOQcbKOgxDyFnbni4g37OlIuFTDsAqP41JMJ0Lvd6NHgmXmOJ17eGqBIq8Oivn9FjE_FChXf3v-T3gPZi5vpM7hewvhJwYCVyKMp45PK89z-DhdnlVPo866CP_Ebz6shrr-O7sGgZjGECDWq1fG9WZCk9ji7oncBssqAPukV50FCf2Xw3Ol3lT3ZzhXHx9mCoZuHleVJnLiuDDSCEcyuevBFjjBX0P7gyPJG9DA6PuK7XCWt3v1jRAQD5v3B-OkVqQaHqiF_QdD5x7uiRfc1BSSS2qgWfutCzk28czXCjMOUYz_k9m-1LnJO1pC_XwbXPi1CVKqqaWNXNzksCUFMtJ7rPUzCr8CM1YZzy8RMce_fdMWyM74XV_ncmYISDGe_Mcb1UzL-4DgSwRVZvkkkknkYrTVbFhGDBkc32eUZnt16Nvonv4srhJqZ-m2SoZVCqBxDB_5ffY._qGbazdLFOmsB_MZYu1xUA', NULL);
INSERT INTO patchbay.durable_runs VALUES ('0myhu6es900qtyn18', 'ok', NULL, 'trigger:shop/pushed', 1, 1, 0, 1799100822105, 1799100822204, 1799100882204, NULL, NULL, 'eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIn0..PugEBCFFEVDXY8_t.wqIwTpqMFM9BS33WmbGIRZELBmJhW0htlgqv0msSL7Kte1y5OqWy5hj8fcnVLJuEeaWOWmKLIZQu7t2Ahw2tmdmfE6xNXBj4KSREbaV2Ba-THu6DLtq3ixgfiTvIBegRDgRtScfg-RtZiFgWwIWWXWSQZenzMXfQuMlyyKmnOW286bFIaC33DYdw2FY7uB12mYASeV26ZXjypORmzVVPwY9MaGRou8Ro-d0dOgojyQiXnngBJBXbNb_CynSTLS4sJTghptvbqJXR7hmhLxmnWrrA5tw5byGXPAGPPxyxbVHEbHZo1NzyRbjZGvSw2-BiCGUbiR2jgmatiHlzPC5osAm0q_PqMXmnmuDE4potdnfz7c3KItUY_OEbA7zvJ1bXbcwPITk17KruzZTrUJKzKHbkPb_51FxiqH3fxDTTyNGPeDmQuR94WndLgCmmgbb8CQ8_ipgQWYupDRY0Mr9uTZhgM4zbuYXlPl2GSsM6Umog9zezUkSznBpa70K7cse0h7VOVSOyWPD-eidRmmeTX33Vds40VsEJYI-7oGqHFeCrniEoHriKJRjZZn3DGgtR3JEgCWWgIHLX20NoQEXjAfznh5dYTmAX4FSofj8uZ7EUK9m4N8B4Vjk4MAaFuc0WU6w5zYpO5M5KgKq01irOkN2cZjbutL9p_01Jmb1SxF5wLN1jscKV8W8hwEFi7RfEMprgXILuDDpUujVh1mFiLW4-Y2RVqsjfljv4pUQwvJKQX1rmSkEP3JA67XvnhPeCwGHw4sllYmOAf08TvIiw1vu9UnTfd8LLd2F1pbt5wrYHjri_g3Bn0yaJj9pWK0GjSate8OhdaRdyDFgoeAciycuFXYZLkIBIFRuDvBiBDWjaE1eF818yUYqBe0jYTgdE8N0r47CyS81fhvCF1oguhnqG9wCs3V01SceUjo7SKbaUXTRXsxWUSIdRmrmd9Pqri2z2mqggKcfkZeyFYmVEJmgDaX-I3L6skN_dMUFGmjgW5iI5ncNTmsNfVaVvVyXKLLNWM8KtdQq66_ux-tAd9QuQ5mmha10qH7-jYtbfk24SXfiKtNZ8Ayh7qFEq2laVsfsnp2zDzpE3d3k.d8fV1fhC4YHIL0XyxHam4g', 'eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIn0..Il_R9PuRMBVNrxFJ.wg6aIlO71L5boKHV3RDuY7QKtjJL1bqxBBZIi7zLlWVlN3FNwjKTXViDtVJ_JSSKnnYrBJQk7BglrWLp_g.UM9uYOzqZHKiYIFbv8UcDA');
INSERT INTO patchbay.events VALUES (1, 'qqwby6', 'workspace-changed', 1799100821478, 'null');
INSERT INTO patchbay.events VALUES (2, 'qtyn18', 'durable-run-changed', 1799100822206, '"0myhu6es900qtyn18"');
INSERT INTO patchbay.events VALUES (3, 'qtyn18', 'durable-run-changed', 1799100824281, '"0myhu6ggd00qtyn18"');
INSERT INTO patchbay.keys VALUES ('77883fca0e9d', 'clerk', '6b2b20222bc1c85013beb810c77741ee9415636011043db968ce7440db3b5904', '{}', 1799100821698, NULL, 1799100822083, NULL);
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
INSERT INTO patchbay.migrations VALUES ('account-issuers');
INSERT INTO patchbay.migrations VALUES ('serving-address');
INSERT INTO patchbay.migrations VALUES ('run-spans');
INSERT INTO patchbay.migrations VALUES ('unfinished-runs');
INSERT INTO patchbay.migrations VALUES ('span-outcomes');
INSERT INTO patchbay.questions VALUES ('0myhu6ggd00qtyn18', 'ask', 'open', 1799100824270, 1799187224270, NULL, NULL, 'eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIn0..Zged0PpUdMbKsd9b.0H5J4iwXM1r-23E9hQkMJcsIEvKTbnTlQb9Y7JYotNkJI0pbDbKq2LK0Cg0YAvO5NDznHyTBWVhYkgdBBI76QZLVJZMTpDVmWQErwEz3YBBG-Hbq7V2DrvYhl0_vfbJMGwdJrId4_1Vyy6x9EqvMr-2w-ivDoAtLxfFoZmZ2mWPwcbtWaMpwohTSwsV6G9YZ5UwsnyZm2ItIJbbdoNVz-rlJbtjPq_rwddUPP_XcdfEXuRS4-9e8Fe73Nkvj670neiEGtUkDWTpkaP5jiCnlLuDnZHsa8DTbAIiXEc3LbBQMPkVcyKPNMFEu4LhiFAiOg9gUFtAbzUoovlUme5iByioe4vsGcRU_m7Qvu2CFUbv0E0ZYSp_5SSwbGQ.kiIZbClXFtxkYARXCj75KA', NULL);
INSERT INTO patchbay.runs VALUES ('0myhu6eqj00qtyn18', 'shop', 'greet', 'ok', 1799100822043, 39.399, 'key:77883fca0e9d', NULL, NULL, NULL, 0, '{"version":1,"caller":{"id":"key:77883fca0e9d","name":"clerk","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"}}', '{"request":{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"greet","arguments":{"who":"Ada"}}},"result":{"content":[{"type":"text","text":"Hello, Ada"}]},"steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt":1799100822080,"durationMs":0.506,"attempts":1,"input":"Ada","output":"Ada"}]}', NULL, NULL);
INSERT INTO patchbay.runs VALUES ('0myhu6ero00qtyn18', 'shop', 'greet', 'ok', 1799100822084, 0.746, 'key:77883fca0e9d', NULL, NULL, NULL, 0, '{"version":1,"caller":{"id":"key:77883fca0e9d","name":"clerk","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"}}', '{"request":{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"greet","arguments":{"who":"张伟"}}},"result":{"content":[{"type":"text","text":"Hello, 张伟"}]},"steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt":1799100822084,"durationMs":0.093,"attempts":1,"input":"张伟","output":"张伟"}]}', NULL, NULL);
INSERT INTO patchbay.runs VALUES ('0myhu6erp00qtyn18', 'shop', 'greet', 'ok', 1799100822085, 0.164, 'key:77883fca0e9d', NULL, NULL, NULL, 0, '{"version":1,"caller":{"id":"key:77883fca0e9d","name":"clerk","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"}}', '{"request":{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"greet","arguments":{"who":"Émile"}}},"result":{"content":[{"type":"text","text":"Hello, Émile"}]},"steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt":1799100822085,"durationMs":0.03,"attempts":1,"input":"Émile","output":"Émile"}]}', NULL, NULL);
INSERT INTO patchbay.runs VALUES ('0myhu6es900qtyn18', 'shop', 'greet', 'ok', 1799100822105, 1.947, 'trigger:shop/pushed', NULL, NULL, NULL, 0, '{"version":1,"caller":{"id":"trigger:shop/pushed","scopes":[],"claims":{}},"client":{"via":"trigger","name":"webhook"},"argsPreview":"{\"who\":\"hook\"}","error":null}', '{"request":{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"greet","arguments":{"who":"hook"},"_meta":{"patchbay/event":{"type":"webhook","time":"2027-01-04T22:13:42.105Z","headers":{"host":"localhost:44327","connection":"keep-alive","content-type":"application/json","accept":"*/*","accept-language":"*","sec-fetch-mode":"cors","user-agent":"node","accept-encoding":"gzip, deflate","content-length":"14"},"query":{},"body":{"who":"hook"},"sender":"clerk"}}}},"result":{"content":[{"type":"text","text":"Hello, hook"}]},"steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt":1799100822200,"durationMs":1.334,"attempts":1,"input":"hook","output":"hook"}]}', NULL, NULL);
INSERT INTO patchbay.runs VALUES ('0myhu6gca00qtyn18', 'shop', 'greet', 'ok', 1799100824122, 0.247, 'key:77883fca0e9d', '0myhu6gc900qtyn18', NULL, NULL, 0, '{"version":1,"caller":{"id":"key:77883fca0e9d","name":"clerk","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"}}', '{"request":{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"greet","arguments":{"who":"relay"}}},"result":{"content":[{"type":"text","text":"Hello, relay"}]},"steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt":1799100824122,"durationMs":0.05,"attempts":1,"input":"relay","output":"relay"}]}', NULL, NULL);
INSERT INTO patchbay.runs VALUES ('0myhu6gc900qtyn18', 'shop', 'relay', 'ok', 1799100824121, 2.365, 'key:77883fca0e9d', NULL, NULL, NULL, 0, '{"version":1,"caller":{"id":"key:77883fca0e9d","name":"clerk","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"}}', '{"request":{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"relay","arguments":{}}},"result":{"content":[{"type":"text","text":"Hello, relay"}]},"steps":[{"id":"call#1","kind":"call","path":"steps.0","status":"ok","startedAt":1799100824121,"durationMs":1.987,"attempts":1,"childRun":"0myhu6gca00qtyn18","input":{"tool":"shop/greet","args":{"who":"relay"}},"output":{"text":"Hello, relay","data":null,"content":[{"type":"text","text":"Hello, relay"}]}}]}', NULL, NULL);
INSERT INTO patchbay.runs VALUES ('0myhu6gch00qtyn18', 'shop', 'stock', 'ok', 1799100824129, 116.36, 'key:77883fca0e9d', NULL, NULL, NULL, 0, '{"version":1,"caller":{"id":"key:77883fca0e9d","name":"clerk","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"},"argsPreview":"{}","error":null}', '{"request":{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"stock","arguments":{}}},"result":{"content":[{"type":"text","text":"670197e330a7:0"}],"structuredContent":"670197e330a7:1"},"steps":[{"id":"items","kind":"set","path":"steps.0","status":"ok","startedAt":1799100824225,"durationMs":19.432,"attempts":1,"input":"670197e330a7:2","output":"670197e330a7:2"}],"payloads":{"670197e330a7=0":"670197e330a7:1:text","670197e330a7=1":{"items":"670197e330a7:2"},"670197e330a7=2":[{"id":0,"name":"茶 0"},{"id":1,"name":"茶 1"},{"id":2,"name":"茶 2"},{"id":3,"name":"茶 3"},{"id":4,"name":"茶 4"},{"id":5,"name":"茶 5"},{"id":6,"name":"茶 6"},{"id":7,"name":"茶 7"},{"id":8,"name":"茶 8"},{"id":9,"name":"茶 9"},{"id":10,"name":"茶 10"},{"id":11,"name":"茶 11"},{"id":12,"name":"茶 12"},{"id":13,"name":"茶 13"},{"id":14,"name":"茶 14"},{"id":15,"name":"茶 15"},{"id":16,"name":"茶 16"},{"id":17,"name":"茶 17"},{"id":18,"name":"茶 18"},{"id":19,"name":"茶 19"},{"id":20,"name":"茶 20"},{"id":21,"name":"茶 21"},{"id":22,"name":"茶 22"},{"id":23,"name":"茶 23"},{"id":24,"name":"茶 24"},{"id":25,"name":"茶 25"},{"id":26,"name":"茶 26"},{"id":27,"name":"茶 27"},{"id":28,"name":"茶 28"},{"id":29,"name":"茶 29"},{"id":30,"name":"茶 30"},{"id":31,"name":"茶 31"},{"id":32,"name":"茶 32"},{"id":33,"name":"茶 33"},{"id":34,"name":"茶 34"},{"id":35,"name":"茶 35"},{"id":36,"name":"茶 36"},{"id":37,"name":"茶 37"},{"id":38,"name":"茶 38"},{"id":39,"name":"茶 39"},{"id":40,"name":"茶 40"},{"id":41,"name":"茶 41"},{"id":42,"name":"茶 42"},{"id":43,"name":"茶 43"},{"id":44,"name":"茶 44"},{"id":45,"name":"茶 45"},{"id":46,"name":"茶 46"},{"id":47,"name":"茶 47"},{"id":48,"name":"茶 48"},{"id":49,"name":"茶 49"},{"id":50,"name":"茶 50"},{"id":51,"name":"茶 51"},{"id":52,"name":"茶 52"},{"id":53,"name":"茶 53"},{"id":54,"name":"茶 54"},{"id":55,"name":"茶 55"},{"id":56,"name":"茶 56"},{"id":57,"name":"茶 57"},{"id":58,"name":"茶 58"},{"id":59,"name":"茶 59"},{"id":60,"name":"茶 60"},{"id":61,"name":"茶 61"},{"id":62,"name":"茶 62"},{"id":63,"name":"茶 63"},{"id":64,"name":"茶 64"},{"id":65,"name":"茶 65"},{"id":66,"name":"茶 66"},{"id":67,"name":"茶 67"},{"id":68,"name":"茶 68"},{"id":69,"name":"茶 69"},{"id":70,"name":"茶 70"},{"id":71,"name":"茶 71"},{"id":72,"name":"茶 72"},{"id":73,"name":"茶 73"},{"id":74,"name":"茶 74"},{"id":75,"name":"茶 75"},{"id":76,"name":"茶 76"},{"id":77,"name":"茶 77"},{"id":78,"name":"茶 78"},{"id":79,"name":"茶 79"}]},"payloadTag":"670197e330a7"}', NULL, NULL);
INSERT INTO patchbay.runs VALUES ('0myhu6gfy00qtyn18', 'shop', 'complain', 'error', 1799100824254, 4.635, 'key:77883fca0e9d', NULL, NULL, NULL, 0, '{"version":1,"caller":{"id":"key:77883fca0e9d","name":"clerk","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"},"argsPreview":"{}","error":{"code":"failed","message":"No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. …","step":"fail#1"}}', '{"error":{"code":"failed","message":"No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. ","step":"fail#1"},"request":{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"complain","arguments":{}}},"result":{"content":[{"type":"text","text":"bd3934fab7a4:0"}],"isError":true,"_meta":{"patchbay/error":{"code":"failed","step":"fail#1","run":"0myhu6gfy00qtyn18"}}},"steps":[{"id":"fail#1","kind":"fail","path":"steps.0","status":"error","startedAt":1799100824254,"durationMs":3.905,"attempts":1,"error":{"code":"failed","message":"No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. ","step":"fail#1"},"input":"bd3934fab7a4:0","output":null}],"payloads":{"bd3934fab7a4=0":"No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. No. "},"payloadTag":"bd3934fab7a4"}', NULL, NULL);
INSERT INTO patchbay.runs VALUES ('0myhu6ggd00qtyn18', 'shop', 'refund', 'waiting', 1799100824269, NULL, 'key:77883fca0e9d', NULL, NULL, NULL, 0, '{"version":1,"caller":{"id":"key:77883fca0e9d","name":"clerk","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"},"argsPreview":"{}","error":null}', '{"request":{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"refund","arguments":{}}},"result":null,"steps":[{"id":"amount","kind":"set","path":"steps.0","status":"ok","startedAt":1799100824270,"durationMs":0.147,"attempts":1,"input":42,"output":42},{"id":"ask#2","kind":"ask","path":"steps.1","status":"waiting","startedAt":1799100824270,"durationMs":null,"attempts":1,"input":{"message":"Refund it?"},"output":null}]}', NULL, NULL);
INSERT INTO patchbay.serving VALUES ('qtyn18', 'http://localhost:44327');
INSERT INTO patchbay.shared_files VALUES ('servers/shop.yaml', '"tools:\n  greet:\n    input: { type: object, properties: { who: { type: string } }, required: [who] }\n    steps:\n      - id: name\n        set: ${{ args.who }}\n    result: Hello, ${{ steps.name }}\n  relay:\n    steps:\n      - call: { tool: shop/greet, args: { who: relay } }\n  refund:\n    steps:\n      - id: amount\n        set: 42\n      - ask: { message: Refund it? }\n    result: Refunded ${{ steps.amount }}\n  complain:\n    steps:\n      - fail: ${{ ''No. ''.repeat(1500) }}\n  stock:\n    steps:\n      - id: items\n        set: \"${{ Array.from({ length: 80 }, (_, id) => ({ id, name: ''茶 '' + id })) }}\"\n    result:\n      items: ${{ steps.items }}\ntriggers:\n  pushed:\n    webhook: true\n    tool: greet\n    args: { who: \"${{ event.body.who }}\" }\n"');
INSERT INTO patchbay.shared_identity VALUES ('941cf9bb-ed07-4e72-bce9-bb99036f3c0d', 'Ijk0MWNmOWJiLWVkMDctNGU3Mi1iY2U5LWJiOTkwMzZmM2MwZCI.X36wr0oAu-_V_kv73j-SFWuG');
INSERT INTO patchbay.versions VALUES ('shop', 1, 1799100821979, NULL, 0, 'tools:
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
CREATE INDEX durable_runs_by_status ON patchbay.durable_runs USING btree (status, caller_id);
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
