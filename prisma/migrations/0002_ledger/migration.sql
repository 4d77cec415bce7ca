-- Columns of JSON text may hold \u0000, which Postgres cannot parse, so they are read with patterns here.

-- A run's ending becomes a row.

CREATE TYPE "RunEnding" AS ENUM ('finished', 'waiting', 'failed', 'capped', 'yielded', 'stopped', 'lost');

CREATE TABLE "runs" (
    "threadId" TEXT NOT NULL,
    "epoch" INTEGER NOT NULL,
    "startedAt" TIMESTAMPTZ(3) NOT NULL,
    "endedAt" TIMESTAMPTZ(3),
    "ending" "RunEnding",
    "error" TEXT,

    CONSTRAINT "runs_pkey" PRIMARY KEY ("threadId","epoch"),
    CONSTRAINT "runs_threadId_fkey" FOREIGN KEY ("threadId") REFERENCES "threads"("id") ON DELETE CASCADE ON UPDATE CASCADE
);

INSERT INTO "runs"
SELECT id, epoch, coalesce("claimedAt", "activeAt"), coalesce("claimedAt", "activeAt"),
  CASE WHEN starts_with(error, 'The agent paused at its cap of ') THEN 'capped' ELSE 'failed' END::"RunEnding", error
FROM "threads" WHERE error IS NOT NULL;

ALTER TABLE "threads" DROP COLUMN "error", ADD COLUMN "writes" INTEGER NOT NULL DEFAULT 0;

-- An action takes from its thread what it needs to stand alone.

ALTER TABLE "actions" DROP CONSTRAINT "actions_threadId_fkey",
  ALTER COLUMN "threadId" DROP NOT NULL,
  ADD COLUMN "threadDeleted" BOOLEAN NOT NULL DEFAULT false,
  ADD COLUMN "familyId" TEXT,
  ADD COLUMN "callKey" TEXT,
  ADD COLUMN "request" JSONB,
  ADD COLUMN "ownerId" TEXT,
  ADD COLUMN "askerIds" TEXT[],
  ADD COLUMN "rewrites" TEXT NOT NULL DEFAULT '[]',
  ADD COLUMN "version" INTEGER NOT NULL DEFAULT 0,
  ADD COLUMN "edited" BOOLEAN NOT NULL DEFAULT false,
  ADD COLUMN "marks" TEXT,
  ADD COLUMN "approvals" INTEGER NOT NULL DEFAULT 0,
  ADD COLUMN "approvalsNeeded" INTEGER NOT NULL DEFAULT 1,
  ADD COLUMN "attempt" INTEGER NOT NULL DEFAULT 0;

CREATE TEMPORARY VIEW fork_steps AS
SELECT t.id AS fork, s.*
FROM "threads" t,
  jsonb_to_recordset(t.lineage || jsonb_build_object('threadId', t.id)) AS source("threadId" text, "upTo" int)
  JOIN "steps" s USING ("threadId")
WHERE t."parentId" IS NOT NULL AND (source."upTo" IS NULL OR s."closedSeq" <= source."upTo");

CREATE TEMPORARY TABLE rewritten AS
SELECT fork, array_agg(substring(person FROM '^\{"id":"([^"]*)"')) AS people,
  '[' || string_agg(format('{"stepId":%s,"tool":%s,"by":%s}', to_json(id), coalesce(tool, 'null'), person), ',' ORDER BY seq) || ']' AS list
FROM (
  SELECT fork, id, seq, substring(body FROM '^\{"tool":("(?:[^"\\]|\\.)*")') AS tool,
    CASE kind
      WHEN 'model' THEN substring(body FROM '"editedBy":(\{"id":"[^"]*","name":"(?:[^"\\]|\\.)*"\})')
      ELSE substring(result FROM ',"editedBy":(\{"id":"[^"]*","name":"(?:[^"\\]|\\.)*"\})\}$')
    END AS person
  FROM fork_steps WHERE strpos(CASE kind WHEN 'model' THEN body ELSE result END, '"editedBy":') > 0
) marked WHERE person IS NOT NULL GROUP BY fork;

UPDATE "actions" a SET
  "threadDeleted" = t."deletedAt" IS NOT NULL, "familyId" = t."familyId", "ownerId" = t."ownerId",
  "callKey" = CASE WHEN a.kind = 'approval' THEN a.key END, edited = a.revision > 1,
  rewrites = coalesce(r.list, '[]'),
  "askerIds" = ARRAY(
    SELECT DISTINCT asker FROM unnest(r.people || ARRAY[t."ownerId", a."requesterId", a.terms->>'authorId', (
      SELECT substring(body FROM ',"author":\{"id":"([^"]*)"') FROM fork_steps s
      WHERE a.status IN ('pending', 'unknown') AND s.fork = t.id AND s.kind = 'user' ORDER BY s.seq DESC LIMIT 1
    )]) asker WHERE asker IS NOT NULL
  )
FROM "threads" t LEFT JOIN rewritten r ON r.fork = t.id WHERE t.id = a."threadId";

DROP TABLE rewritten;
DROP VIEW fork_steps;

ALTER TABLE "actions" ALTER COLUMN "ownerId" SET NOT NULL;

CREATE INDEX "actions_threadId_callKey_idx" ON "actions"("threadId", "callKey");
CREATE INDEX "actions_familyId_tool_idx" ON "actions"("familyId", "tool");
CREATE INDEX "actions_ownerId_status_idx" ON "actions"("ownerId", "status");

-- The proposal and each edit become revisions.

CREATE TABLE "revisions" (
    "actionId" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "args" TEXT NOT NULL,
    "input" TEXT,
    "summary" TEXT NOT NULL,
    "terms" JSONB NOT NULL,
    "reading" TEXT,
    "judged" BOOLEAN NOT NULL DEFAULT true,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "revisions_pkey" PRIMARY KEY ("actionId","number"),
    CONSTRAINT "revisions_actionId_fkey" FOREIGN KEY ("actionId") REFERENCES "actions"("id") ON DELETE RESTRICT ON UPDATE CASCADE
);

INSERT INTO "revisions" ("actionId", number, args, summary, terms, judged, "createdAt")
SELECT id, 1, "proposedArgs", summary, terms - 'authorId', true, "createdAt" FROM "actions"
UNION ALL
SELECT a.id, d.revision, d.args, a.summary, a.terms - 'authorId', false, d."createdAt"
FROM "decisions" d JOIN "actions" a ON a.id = d."actionId" WHERE d.type = 'edit';

ALTER TABLE "decisions" DROP CONSTRAINT "decisions_actionId_fkey",
  ADD CONSTRAINT "decisions_actionId_fkey" FOREIGN KEY ("actionId") REFERENCES "actions"("id") ON DELETE RESTRICT ON UPDATE CASCADE,
  DROP COLUMN "args",
  ADD COLUMN "attempt" INTEGER,
  ADD COLUMN "counts" BOOLEAN;

UPDATE "decisions" d SET counts = d.type IN ('approve', 'edit', 'retry'), attempt = numbered.attempt
FROM (
  SELECT id, count(*) FILTER (WHERE type IN ('succeeded', 'failed', 'retry')) OVER (PARTITION BY "actionId" ORDER BY id) AS attempt
  FROM "decisions"
) numbered WHERE numbered.id = d.id;

ALTER TABLE "decisions" ALTER COLUMN "attempt" SET NOT NULL, ALTER COLUMN "counts" SET NOT NULL;

-- A cancellation or a second attempt had overwritten the time of the approval.
UPDATE "actions" a SET "decidedAt" = coalesce(signed.at, a."createdAt")
FROM (
  SELECT a.id, count(d.id) AS votes, max(d."createdAt") AS at FROM "actions" a
  LEFT JOIN "decisions" d ON d."actionId" = a.id AND d.revision = a.revision AND d.type IN ('approve', 'edit')
  WHERE a.status = 'cancelled' OR EXISTS (SELECT FROM "decisions" WHERE "actionId" = a.id AND type = 'retry')
  GROUP BY a.id
) signed WHERE signed.id = a.id AND signed.votes >= (a.terms->>'approvals')::int;

ALTER TABLE "actions" DROP COLUMN "editedArgs", DROP COLUMN "proposedArgs", DROP COLUMN "terms";

-- The audit trail gives the attempts: each resolution ended one.

CREATE TABLE "attempts" (
    "actionId" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "revision" INTEGER NOT NULL,
    "claimId" TEXT NOT NULL,
    "claimedBy" TEXT,
    "status" "ActionStatus" NOT NULL,
    "outcome" TEXT,
    "late" BOOLEAN NOT NULL DEFAULT false,
    "startedAt" TIMESTAMPTZ(3) NOT NULL,
    "endedAt" TIMESTAMPTZ(3),

    CONSTRAINT "attempts_pkey" PRIMARY KEY ("actionId","number"),
    CONSTRAINT "attempts_actionId_fkey" FOREIGN KEY ("actionId") REFERENCES "actions"("id") ON DELETE RESTRICT ON UPDATE CASCADE
);

INSERT INTO "attempts" ("actionId", number, revision, "claimId", status, outcome, "startedAt", "endedAt")
SELECT a.id, made.number, a.revision, '', made.status::"ActionStatus",
  CASE WHEN made.status <> 'paused' THEN (
    SELECT substring(body FROM ',"(?:outcome|cause)":("(?:[^"\\]|\\.)*")\}\}$') FROM "audit_entries" WHERE seq = made.last
  ) END,
  made.began, CASE WHEN made.status NOT IN ('running', 'paused') THEN made.ended END
FROM (
  SELECT "actionId", number, min(at) AS began, max(at) AS ended, max(seq) AS last,
    replace(replace((array_agg(type ORDER BY seq DESC))[1], 'action.', ''), 'started', 'running') AS status
  FROM (
    SELECT "actionId", seq, type, at,
      1 + count(*) FILTER (WHERE type = 'action.resolved') OVER (PARTITION BY "actionId" ORDER BY seq) AS number
    FROM "audit_entries" WHERE "actionId" IS NOT NULL
  ) entries
  WHERE type IN ('action.started', 'action.paused', 'action.succeeded', 'action.failed', 'action.unknown', 'action.cancelled')
  GROUP BY "actionId", number HAVING bool_or(type <> 'action.cancelled')
) made JOIN "actions" a ON a.id = made."actionId";

UPDATE "actions" a SET attempt = made.attempts
FROM (SELECT "actionId", max(number) AS attempts FROM "attempts" GROUP BY 1) made WHERE made."actionId" = a.id;

UPDATE "actions" a SET
  "approvalsNeeded" = greatest((r.terms->>'approvals')::int, (a.status = 'unknown' AND a.attempt > 0)::int),
  approvals = (
    SELECT count(*) FROM "decisions" d WHERE a.status IN ('pending', 'unknown')
      AND d."actionId" = a.id AND d.counts AND d.revision = a.revision AND d.attempt = a.attempt
  )
FROM "revisions" r
WHERE r."actionId" = a.id AND r.number = a.revision AND (a.status IN ('pending', 'unknown') OR r.terms->>'approvals' <> '1');

CREATE TABLE "shown_previews" (
    "actionId" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "argsHash" TEXT NOT NULL,
    "body" TEXT NOT NULL,
    "shownAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "shown_previews_pkey" PRIMARY KEY ("actionId","userId","id"),
    CONSTRAINT "shown_previews_actionId_fkey" FOREIGN KEY ("actionId") REFERENCES "actions"("id") ON DELETE RESTRICT ON UPDATE CASCADE
);

-- Webhooks no longer follow the audit trail. What they had yet to read in it is queued.

ALTER TABLE "deliveries" ALTER COLUMN "body" DROP NOT NULL;

INSERT INTO "deliveries" (id, "webhookId", key, event, "actionId", "dueAt", "createdAt")
SELECT left(md5(w.id || e.seq), 24), w.id, 'entry ' || e.seq, occasion.event, e."actionId", now(), e.at
FROM "webhooks" w
  JOIN "audit_entries" e ON e.seq > w."seenSeq"
  JOIN "revisions" r ON r."actionId" = e."actionId" AND r.number = 1,
  LATERAL (SELECT CASE e.type WHEN 'action.proposed' THEN 'action.pending' ELSE e.type END AS event) occasion
WHERE occasion.event = ANY(w.events) AND (e.type = 'action.unknown' OR r.terms->>'approvals' <> '0')
ORDER BY e.seq
ON CONFLICT DO NOTHING;

ALTER TABLE "webhooks" DROP COLUMN "seenSeq";

ALTER TABLE "workers" ADD COLUMN "queueIds" TEXT[];
UPDATE "workers" SET "queueIds" = ARRAY["queueId"] WHERE "queueId" IS NOT NULL;
ALTER TABLE "workers" DROP COLUMN "queueId";

-- Lets one statement check a condition and write only if it holds.

CREATE FUNCTION require_rows(matched integer, guard text) RETURNS integer LANGUAGE plpgsql AS $$
BEGIN
  IF matched = 0 THEN
    RAISE EXCEPTION 'Nothing was written, since this no longer holds: %', guard USING ERRCODE = 'CS001', DETAIL = guard;
  END IF;
  RETURN matched;
END $$;

-- Puts appends to the audit trail in order, and gives the number and the hash of the next entry.

CREATE FUNCTION advance_audit_head(body text) RETURNS audit_head LANGUAGE plpgsql AS $$
DECLARE head audit_head;
BEGIN
  UPDATE audit_head SET seq = seq + 1, hash = encode(sha256(convert_to(hash || chr(10) || body, 'UTF8')), 'hex')
  WHERE id = 1 RETURNING * INTO STRICT head;
  RETURN head;
END $$;

-- An account at a provider is known by its issuer and subject. Release 1 kept the issuer only in the ID token.

DO $$
DECLARE account record;
BEGIN
  FOR account IN
    SELECT id, translate(split_part("idToken", '.', 2), '-_', '+/') AS payload FROM "accounts"
    WHERE "providerId" = 'oidc' AND "idToken" IS NOT NULL AND "accountId" !~ '^https?://\S+ '
  LOOP
    BEGIN
      UPDATE "accounts" SET "accountId" = concat(
        convert_from(decode(rpad(account.payload, (length(account.payload) + 3) / 4 * 4, '='), 'base64'), 'UTF8')::json->>'iss',
        ' ', "accountId"
      ) WHERE id = account.id;
    EXCEPTION WHEN data_exception THEN
      -- One unreadable token must not stop the upgrade. Its owner can be sent a reset link.
      NULL;
    END;
  END LOOP;
END $$;

ALTER TABLE "webhooks" ADD COLUMN "stopped" BOOLEAN NOT NULL DEFAULT false;
