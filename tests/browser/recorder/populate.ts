// Fills an empty database through the API, so that it holds every kind of stored record.

import { randomUUID } from "node:crypto";
import { PASSWORD, type TestApp } from "../test-app.ts";
import type { Client, Json, Request } from "./client.ts";
import {
  CHILD_POLICY,
  CN_POLICY,
  COMPANY_POLICY,
  CORRECTED_RESIDENT_ID,
  IMPORT_FILE,
  MAPPING,
  POLICIES,
  US_POLICY,
} from "./data.ts";
import { writeJson, writeText } from "./output.ts";

/** What an API client still holds when the server is upgraded. */
export type ClientState = {
  idempotentSaves: Request[];
  feedCursor: string;
  /** Sam's grant on the basic info of `CN_POLICY`. */
  openLock: Json;
  /** The id of Lina's lock on the coverage of `US_POLICY`, which an admin released. */
  revokedLockId: string;
};

/** Requires the admin `chen` and a token for that account. */
export async function populateDatabase(client: Client, app: TestApp): Promise<ClientState> {
  await createAccounts(client);
  for (const policy of POLICIES) await client.callApi("sam", "POST", "/policies", policy);
  const idempotentSaves = await createUsHistory(client);
  // The endorsements after this cursor remain unread, so they have no feed position yet.
  const feedCursor = (await client.callApi("sam", "GET", "/endorsements")).next;
  await createCnHistory(client);
  await client.callApi("ada", "POST", `${CHILD_POLICY}/status`, { status: "grace", reason: "保费逾期" });
  await saveWithoutRedis(client, app);
  await createDrafts(client);
  await createTransfers(client);
  await client.callApi("lina", "POST", `${US_POLICY}/reveals`, { field: "insured.identity.number" });
  await client.callApi("sam", "PUT", "/recently-opened/00004217");
  const revokedLockId = await createContention(client);
  const openLock = await acquireLock(client, "sam", CN_POLICY, "basic");
  return { idempotentSaves, feedCursor, openLock, revokedLockId };
}

async function acquireLock(client: Client, user: string, policy: string, section: string): Promise<Json> {
  return (await client.callApi(user, "POST", `${policy}/locks`, { sections: [section] })).locks[0];
}

/** Returns the request that saves `grant.data` under that lock. */
export function buildSave(user: string, policy: string, grant: Json, details: Json = {}): Request {
  const changes = { [grant.section]: { base_version: grant.version, lock: grant.id, data: grant.data } };
  return { credential: user, method: "POST", path: `${policy}/endorsements`, body: { changes, ...details } };
}

async function createAccounts(client: Client): Promise<void> {
  const accounts = [
    { name: "sam", full_name: "Sam Okafor", role: "agent" },
    { name: "lina", full_name: "李娜", role: "agent" },
    { name: "ada", full_name: "Ada", role: "agent" },
    { name: "disabled", full_name: "Dana Reyes", role: "agent" },
  ];
  for (const account of accounts) {
    await client.callApi("chen", "POST", "/accounts", { ...account, password: PASSWORD });
    const token = await client.callApi("chen", "POST", `/accounts/${account.name}/tokens`, { label: "Billing" });
    client.credentials[account.name] = { token: token.secret };
  }
  const changeAccount = (name: string, change: Json) => client.callApi("chen", "PATCH", `/accounts/${name}`, change);
  await changeAccount("ada", { full_name: "Ada Kim", role: "supervisor", password: PASSWORD });
  for (const disabled of [true, false, true]) await changeAccount("disabled", { disabled });
  await client.callApi("lina", "PUT", "/me/preferences", { language: "zh-CN" });

  const revoked = await client.callApi("chen", "POST", "/accounts/sam/tokens", {});
  await client.callApi("chen", "DELETE", `/accounts/sam/tokens/${revoked.id}`);
  client.credentials.revoked = { token: revoked.secret };

  await client.signIn("sam", "incorrect password");
  client.credentials.session = { cookie: await client.signIn("ada") };
  client.credentials.signed_out = { cookie: await client.signIn("sam") };
  const headers = client.getHeaders("signed_out");
  await fetch(`${client.server.url}/sign-out`, { method: "POST", headers, redirect: "manual" });
}

/** Returns the two saves that had an idempotency key: one with every optional field, and one with none. */
async function createUsHistory(client: Client): Promise<Request[]> {
  const beneficiaries = await acquireLock(client, "sam", US_POLICY, "beneficiaries");
  const [spouse, child] = beneficiaries.data.entries;
  spouse.share = "50";
  child.share = "50";
  const fullSave = buildSave("sam", US_POLICY, beneficiaries, {
    seen: { basic: 1 },
    reason: "Equal shares",
    effective_on: "2023-02-01",
    insured_consent: true,
    beneficiary_consents: [spouse.id],
    drafts: [{ writer: randomUUID(), serial: 3 }],
  });
  fullSave.idempotency_key = "every-field";
  await client.sendRequest(fullSave);

  const increase = await acquireLock(client, "lina", US_POLICY, "coverage");
  increase.data.items[0].premium = "720";
  await client.sendRequest(buildSave("lina", US_POLICY, increase, { effective_on: "2024-05-09" }));

  const monthly = await acquireLock(client, "lina", US_POLICY, "coverage");
  monthly.data.frequency = "monthly";
  monthly.data.items[0].premium = "110";
  await client.sendRequest(buildSave("lina", US_POLICY, monthly, { effective_on: "2025-05-09" }));

  const { basic } = (await client.callApi("sam", "GET", US_POLICY)).sections;
  basic.data.owner.phone = "+15035550199";
  const minimalSave = buildSave("sam", US_POLICY, { section: "basic", ...basic });
  minimalSave.idempotency_key = "no-lock";
  await client.sendRequest(minimalSave);
  await client.callApi("ada", "POST", `${US_POLICY}/endorsements/4/reversal`, { reason: "Wrong customer" });
  return [fullSave, minimalSave];
}

async function createCnHistory(client: Client): Promise<void> {
  const corrected = await acquireLock(client, "lina", CN_POLICY, "beneficiaries");
  corrected.data.entries[1].identity.number = CORRECTED_RESIDENT_ID;
  corrected.data.entries.push({
    rank: 2,
    kind: "person",
    name: "王建国",
    relation: "spouse",
    share: "100",
    identity: POLICIES[1].basic.owner.identity,
  });
  const details = { insured_consent: true, reason: "更正证件号码", effective_on: "2022-01-10" };
  await client.sendRequest(buildSave("lina", CN_POLICY, corrected, details));

  const coverage = await acquireLock(client, "lina", CN_POLICY, "coverage");
  coverage.data.items.push({
    role: "rider",
    kind: "medical",
    plan: "住院医疗",
    sum_insured: "100万",
    premium: "365.50",
    starts_on: "2024-03-01",
    waiting_days: 30,
    deductible: "1万",
  });
  await client.sendRequest(buildSave("lina", CN_POLICY, coverage, { effective_on: "2024-03-01" }));

  const annual = await acquireLock(client, "lina", CN_POLICY, "coverage");
  annual.data.frequency = "annual";
  await client.sendRequest(buildSave("lina", CN_POLICY, annual, { effective_on: "2025-03-01", reason: "改为年交" }));
}

/** Stores an endorsement whose `protection` is `version_check`. */
async function saveWithoutRedis(client: Client, app: TestApp): Promise<void> {
  const { basic } = (await client.callApi("sam", "GET", COMPANY_POLICY)).sections;
  basic.data.owner.email = "office@example.com";
  app.signalRedis("SIGSTOP");
  try {
    await client.sendRequest(buildSave("sam", COMPANY_POLICY, { section: "basic", ...basic }));
  } finally {
    app.signalRedis("SIGCONT");
  }
  await client.waitForRedis();
}

async function createDrafts(client: Client): Promise<void> {
  const { version, data } = (await client.callApi("lina", "GET", US_POLICY)).sections.beneficiaries;
  const [spouse, child, trust] = data.entries;
  const removedRow = { ...child, id: randomUUID(), name: "Ingrid Lin", identity: undefined };
  const trustValues = { rank: "2", kind: "trust", name: trust.name, relation: "other", share: "100" };
  await client.callApi("lina", "PUT", `${US_POLICY}/drafts/beneficiaries`, {
    base_version: version,
    data: { ...data, entries: [{ ...spouse, share: "4o" }, child, removedRow] },
    particulars: {
      reason: "Customer called",
      effective_on: "2026-1",
      insured_consent: true,
      beneficiary_consents: [spouse.id],
      seen: 1,
    },
    theirs: (await client.callApi("lina", "GET", `${US_POLICY}/endorsements/1`)).differences,
    clashes: [
      { Field: { spot: { row: spouse.id, field: "share" }, base: "60", theirs: "50" } },
      { TheyRemoved: removedRow.id },
      { IRemoved: { id: trust.id, values: trustValues } },
    ],
    stamp: { writer: randomUUID(), serial: 7 },
  });

  const { basic } = (await client.callApi("lina", "GET", CHILD_POLICY)).sections;
  basic.data.owner.phone = "139";
  await client.callApi("lina", "PUT", `${CHILD_POLICY}/drafts/basic`, { base_version: 1, data: basic.data });

  // This draft's base is a past revision.
  const { coverage } = (await client.callApi("lina", "GET", `${US_POLICY}?endorsement=0`)).sections;
  coverage.data.items[0].plan = "Term 25";
  await client.callApi("lina", "PUT", `${US_POLICY}/drafts/coverage`, { base_version: 1, data: coverage.data });
}

async function createTransfers(client: Client): Promise<void> {
  const upload = await client.callApi("chen", "POST", "/imports?name=legacy.csv", IMPORT_FILE);
  await client.callApi("chen", "POST", `/imports/${upload.id}/runs`, { mapping: MAPPING });
  await client.waitForTransfer("chen", upload.id);
  writeText("import/legacy.csv", IMPORT_FILE);
  writeJson("import/mapping.json", await client.callApi("chen", "GET", `/imports/${upload.id}/mapping`));

  const exported = await client.callApi("chen", "POST", "/exports", { format: "csv", q: "00004217" });
  await client.waitForTransfer("chen", exported.id);
}

/** Causes a conflict, a wait and a forced release. Returns the id of the released lock. */
async function createContention(client: Client): Promise<string> {
  const revoked = await acquireLock(client, "lina", US_POLICY, "coverage");
  const request = { credential: "sam", method: "POST", path: `${US_POLICY}/locks` };
  await client.sendRequest({ ...request, body: { sections: ["coverage"] } }, 423);
  const waiting = { ...request, body: { sections: ["coverage"], waiter: randomUUID(), editor: randomUUID() } };
  await client.sendRequest(waiting, 423);
  await client.callApi("chen", "POST", `${US_POLICY}/locks/${revoked.id}/forced-release`, { reason: "Out of office" });
  const [granted] = (await client.sendRequest(waiting)).response.locks;
  await client.callApi("sam", "DELETE", `${US_POLICY}/locks/${granted.id}`);
  return revoked.id;
}
