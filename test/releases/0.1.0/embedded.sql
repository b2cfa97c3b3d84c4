BEGIN TRANSACTION;
CREATE TABLE "accounts" ("id" text not null primary key, "email" text not null unique, "name" text, "role" text not null, "group_names" text not null, "password" text, "subject" text unique, "disabled" integer not null, "valid_from" bigint not null, "created_at" bigint not null, "signed_in_at" bigint);
CREATE TABLE "audit" ("id" text not null primary key, "at" bigint not null, "actor_id" text not null, "actor" text not null, "action" text not null, "target" text not null, "details" text not null);
INSERT INTO "audit" VALUES('0myei7zrg004y2mqn',1798899342028,'local','local','key.created','reader','{}');
CREATE TABLE "call_slots" ("key" text not null, "slot" integer not null, "owner" text not null, constraint "call_slots_key" primary key ("key", "slot"));
CREATE TABLE "checkpoints" ("run" text not null, "name" text not null, "value" text not null, constraint "checkpoints_key" primary key ("run", "name"));
INSERT INTO "checkpoints" VALUES('0myei813r00dxuxz4','/steps.0@','eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIn0..Aq05L8BFMlEI5i4d.fDL2k_k9T2LSRRVgAwr3jWdJsf566jE-M13CsMN14khygxfPVEFYxY0NeeyagVxdoblnVAl9ZNC_fjhTBo8ut169SysOGjbZXQBeKs5UdqEtk0wCQsbkJIb6627Yvb-gZKHxpSs_-Osz1lPlSYikTi8uxg.FwekUkLmXcZCKjBwpGztdw');
INSERT INTO "checkpoints" VALUES('0myei813r00dxuxz4','/steps.1@','eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIn0..uULH3fpwu6EB9efU.nojX69Yb3CmKPmJs5tpzsWwXl7oO8Oi3TnmOkQRkII45bT5ll21RfVIV9hkzHlZaE0euSHzoD2py7rM2TfxKC7lL_S8CiPTuiVv8ZcY._jYf3wv2yoUyxhiukMCrJg');
CREATE TABLE "console_sessions" ("hash" text not null primary key, "link" text unique, "expires_at" bigint not null, "identity" text);
CREATE TABLE "conversation_turns" ("conversation" text not null references "conversations" ("id") on delete cascade, "number" integer not null, "input_tokens" integer not null, "output_tokens" integer not null, "body" text not null, constraint "conversation_turns_key" primary key ("conversation", "number"));
CREATE TABLE "conversations" ("id" text not null primary key, "caller_id" text not null, "title" text not null, "created_at" bigint not null, "updated_at" bigint not null, "holder" text);
CREATE TABLE "durable_runs" ("id" text not null primary key, "status" text not null, "owner" text, "caller_id" text not null, "task" integer not null, "resumable" integer not null, "round" integer not null, "created_at" bigint not null, "updated_at" bigint not null, "due_at" bigint not null, "stop" text, "progress" text, "origin" text not null, "ending" text);
INSERT INTO "durable_runs" VALUES('0myei813r00dxuxz4','running',NULL,'local',0,1,0,1798899343767,1798899343782,0,NULL,NULL,'eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIn0..yDYBDEXjpuOo2dtH.GuIi3X99G7NJan1xA4ZPE4semjg9VWSLi8V7Z804LSGgu8eUwrjD48jEvWUlxGyp2UM3tTZHEzIDkwKAYEywldDsMgTRZTG0Oh5mOEWEMcqiKYN_Rix3VMkswurcdiPdVUo8hH8vp2e1jWUlB6pkpLXaYpTznqjISEDgy18kDgth0bahu8Q_OZvGkVtxMgsIFNbgIm8UiZdqQJ33f034iGgA26o3aWT-Kw9S0Ap7JeFbD74iRmuLNTE_AaO13QOGpn0m1N0DdWWb8-ltA7NWufEBxYJMASoqYwozwRzIT-Dk5DbjuQyQ-TCbp1Fjn8BPfth0XcHETYoak3nL1jG41qcqT9lo8zxAea3MmTDDcPhXMlA8Bvktz63bWjY9JbsIj66HZ3h1M3quxBcE_i73Vd8m1rhPRJF64eWBdlBwRw.xPZNN3pkrsodYBZ1lICOrw',NULL);
CREATE TABLE "events" ("id" integer primary key autoincrement, "origin" text not null, "topic" text not null, "created_at" bigint not null, "payload" text not null);
INSERT INTO "events" VALUES(1,'dxuxz4','durable-run-changed',1798899343777,'"0myei813r00dxuxz4"');
CREATE TABLE "keys" ("id" text not null primary key, "name" text not null, "hash" text not null unique, "grants" text not null, "created_at" bigint not null, "expires_at" bigint, "last_used_at" bigint, "revoked_at" bigint);
INSERT INTO "keys" VALUES('410b5fedf765','reader','98e35aca642fa9ed57f8969c23fa24f8b46f4bdbce6318f872359620824a2562','{}',1798899342027,NULL,1798899343578,NULL);
CREATE TABLE "migrations" ("name" text primary key);
INSERT INTO "migrations" VALUES('core');
INSERT INTO "migrations" VALUES('conversations');
INSERT INTO "migrations" VALUES('console-sessions');
INSERT INTO "migrations" VALUES('services');
INSERT INTO "migrations" VALUES('sign-in');
INSERT INTO "migrations" VALUES('durable-runs');
INSERT INTO "migrations" VALUES('replicas');
CREATE TABLE "oauth_items" ("id" text not null primary key, "kind" text not null, "payload" text not null, "grant_id" text, "lookup" text, "consumed_at" bigint, "expires_at" bigint);
CREATE TABLE "questions" ("run" text not null, "key" text not null, "status" text not null, "asked_at" bigint not null, "expires_at" bigint not null, "answered_by" text, "problem" text, "request" text not null, "answer" text, constraint "questions_key" primary key ("run", "key"));
INSERT INTO "questions" VALUES('0myei813r00dxuxz4','ask','open',1798899343769,1798985743769,NULL,NULL,'eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIn0..ohSX64sjNkE_zDjt.S2pFMHog_XXhFUQ7pTDohbXcvmOmUJEeXPVJPocZMFd_TEw_LriC-EB0wDYvkbnCbGQqxGsEU1G98fEi6FEnTBPRA-3mBiFGg9LvK1ddvhKeDVSf6pxxFhLaZf1yjwTu6uJtE4W8UTg8lDjsnLQshOTWanJ-8YxqP0Zg1_qcEx0MHoBwlk_MzOIKnMX2bggJK8hbcBOKLrrhwznWBptdan3vvkTsLdeNn6DHeE2TNGXdR-YZi7GLSMpZ4nwaAvEriV2lkwgDWdYaQkfKFxgzsD6C7mjfsxFMNMndGFYVB35ljBoQzzrTpaA8poq4m28BaOKeIXYOQ-X_NIfl09qYEQM8veMC67tWYn3wS83DC51H9r3Uvhozu-Rpuw.lPCKMZuFU1oMzUhpdAPfbg',NULL);
CREATE TABLE "rate_limits" ("key" text not null primary key, "points" integer not null, "expire" bigint);
CREATE TABLE "runs" ("id" text not null primary key, "server" text not null, "tool" text not null, "status" text not null, "started_at" bigint not null, "duration_ms" double precision, "caller_id" text not null, "parent" text, "conversation" text, "owner" text, "follows" integer default 0 not null, "head" text not null, "body" text not null);
INSERT INTO "runs" VALUES('0myei80yl00hxzbjw','shop','greet','error',1798899343581,23.838,'key:410b5fedf765',NULL,NULL,NULL,0,'{"version":1,"caller":{"id":"key:410b5fedf765","name":"reader","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"},"argsPreview":"{}","error":{"code":"invalid_arguments","message":"Invalid arguments for greet: \"who\" is required.","details":{"faults":["\"who\" is required"]}}}','{"request":{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"greet","arguments":{}}},"result":{"content":[{"type":"text","text":"Invalid arguments for greet: \"who\" is required."}],"isError":true,"_meta":{"patchbay/error":{"code":"invalid_arguments","run":"0myei80yl00hxzbjw"}}},"steps":[]}');
INSERT INTO "runs" VALUES('0myei80zi00hxzbjw','shop','greet','ok',1798899343614,0.25,'key:410b5fedf765','0myei80zh00hxzbjw',NULL,NULL,0,'{"version":1,"caller":{"id":"key:410b5fedf765","name":"reader","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"},"argsPreview":"{\"who\":\"relay\"}"}','{"request":{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"greet","arguments":{"who":"relay"}}},"result":{"content":[{"type":"text","text":"Hello, relay"}]},"steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt":1798899343614,"durationMs":0.086,"attempts":1,"input":"relay","output":"relay"}]}');
INSERT INTO "runs" VALUES('0myei80zh00hxzbjw','shop','relay','ok',1798899343613,1.025,'key:410b5fedf765',NULL,NULL,NULL,0,'{"version":1,"caller":{"id":"key:410b5fedf765","name":"reader","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"},"argsPreview":"{}"}','{"request":{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"relay","arguments":{}}},"result":{"content":[{"type":"text","text":"Hello, relay"}]},"steps":[{"id":"call#1","kind":"call","path":"steps.0","status":"ok","startedAt":1798899343613,"durationMs":0.661,"attempts":1,"input":{"tool":"shop/greet","args":{"who":"relay"}},"output":{"text":"Hello, relay","data":null,"content":[{"type":"text","text":"Hello, relay"}]},"childRun":"0myei80zi00hxzbjw"}]}');
INSERT INTO "runs" VALUES('0myei80zl00hxzbjw','shop','greet','ok',1798899343617,0.062,'key:410b5fedf765',NULL,NULL,NULL,1,'{"version":1,"caller":{"id":"key:410b5fedf765","name":"reader","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"},"argsPreview":"{\"who\":\"Ada\"}"}','{"request":{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"greet","arguments":{"who":"Ada"}}},"result":{"content":[{"type":"text","text":"Hello, Ada"}]},"steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt":1798899343617,"durationMs":0.012,"attempts":1,"input":"Ada","output":"Ada"}]}');
INSERT INTO "runs" VALUES('0myei80zm00hxzbjw','shop','greet','ok',1798899343618,0.083,'key:410b5fedf765',NULL,NULL,NULL,1,'{"version":1,"caller":{"id":"key:410b5fedf765","name":"reader","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"},"argsPreview":"{\"who\":\"张伟\"}"}','{"request":{"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"name":"greet","arguments":{"who":"张伟"}}},"result":{"content":[{"type":"text","text":"Hello, 张伟"}]},"steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt":1798899343618,"durationMs":0.01,"attempts":1,"input":"张伟","output":"张伟"}]}');
INSERT INTO "runs" VALUES('0myei80zm01hxzbjw','shop','greet','ok',1798899343618,0.062,'key:410b5fedf765',NULL,NULL,NULL,1,'{"version":1,"caller":{"id":"key:410b5fedf765","name":"reader","scopes":[],"claims":{}},"client":{"via":"http","protocolVersion":"2025-03-26"},"argsPreview":"{\"who\":\"Zoë\"}"}','{"request":{"jsonrpc":"2.0","id":5,"method":"tools/call","params":{"name":"greet","arguments":{"who":"Zoë"}}},"result":{"content":[{"type":"text","text":"Hello, Zoë"}]},"steps":[{"id":"name","kind":"set","path":"steps.0","status":"ok","startedAt":1798899343618,"durationMs":0.019,"attempts":1,"input":"Zoë","output":"Zoë"}]}');
INSERT INTO "runs" VALUES('0myei813r00dxuxz4','shop','refund','waiting',1798899343767,NULL,'local',NULL,NULL,NULL,0,'{"version":1,"caller":{"id":"local","name":"local","scopes":[],"claims":{}},"client":{"via":"cli"},"argsPreview":"{}"}','{"request":{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"refund","arguments":{}}},"result":null,"steps":[{"id":"amount","kind":"set","path":"steps.0","status":"ok","startedAt":1798899343768,"durationMs":0.391,"attempts":1,"input":42,"output":42},{"id":"ask#2","kind":"ask","path":"steps.1","status":"waiting","startedAt":1798899343769,"durationMs":null,"attempts":1,"input":{"message":"Refund it?"},"output":null}]}');
CREATE TABLE "service_grants" ("id" text not null primary key, "sealed" text not null, "holder" text);
CREATE TABLE "serving" ("process" text not null primary key);
INSERT INTO "serving" VALUES('hxzbjw');
CREATE TABLE "session_preferences" ("session" text not null, "name" text not null, "value" text not null, "set_at" bigint not null, constraint "session_preferences_key" primary key ("session", "name"));
CREATE TABLE "versions" ("server" text not null, "version" integer not null, "created_at" bigint not null, "author" text, "removed" integer not null, "source" text not null, constraint "versions_key" primary key ("server", "version"));
INSERT INTO "versions" VALUES('shop',1,1798899342160,NULL,0,'tools:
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
CREATE INDEX "runs_by_server" on "runs" ("server", "id") where follows = 0;
CREATE INDEX "runs_by_tool" on "runs" ("tool", "id") where follows = 0;
CREATE INDEX "runs_by_caller_id" on "runs" ("caller_id", "id") where follows = 0;
CREATE INDEX "runs_by_status" on "runs" ("status", "id") where status <> 'ok';
CREATE INDEX "runs_by_parent" on "runs" ("parent", "id") where "parent" is not null;
CREATE INDEX "runs_by_conversation" on "runs" ("conversation", "id") where "conversation" is not null;
CREATE UNIQUE INDEX "keys_by_name" on "keys" ("name") where "revoked_at" is null;
CREATE INDEX "conversations_by_caller" on "conversations" ("caller_id", "updated_at");
CREATE INDEX "conversations_by_age" on "conversations" ("updated_at");
CREATE INDEX "oauth_items_grant_id" on "oauth_items" ("grant_id");
CREATE INDEX "oauth_items_lookup" on "oauth_items" ("lookup");
CREATE INDEX "oauth_items_expires_at" on "oauth_items" ("expires_at");
CREATE INDEX "durable_runs_by_due_at" on "durable_runs" ("due_at");
CREATE INDEX "questions_by_status" on "questions" ("run", "status");
CREATE INDEX "session_preferences_by_set_at" on "session_preferences" ("set_at");
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('events',1);
COMMIT;
