// Records requests and their responses. Each exported function starts from a fresh copy of the recorded database.

import type { Client, Exchange, Json } from "./client.ts";
import { CHILD_POLICY, CN_POLICY, COMPANY_POLICY, IMPORTED_POLICIES, US_POLICY } from "./data.ts";
import { insertWildcards, writeJsonArray } from "./output.ts";
import { buildSave, type ClientState } from "./populate.ts";

const POLICY_PATHS = [US_POLICY, CN_POLICY, CHILD_POLICY, COMPANY_POLICY, ...IMPORTED_POLICIES];
const PROSE_FIELDS = ["title", "detail", "message"];
const AUDIT_KINDS = [
  "save",
  "new_policy",
  "status_change",
  "forced_release",
  "reveal",
  "sign_in",
  "import",
  "export",
  "account_change",
];

async function getAll(client: Client, credential: string, paths: string[]): Promise<Exchange[]> {
  const exchanges = [];
  for (const path of paths) exchanges.push(await client.sendRequest({ credential, method: "GET", path }));
  return exchanges;
}

export async function recordReads(client: Client): Promise<void> {
  const policies = await getAll(client, "chen", POLICY_PATHS);
  writeJsonArray("responses/policies.json", insertWildcards(policies, PROSE_FIELDS));

  const history = await getAll(client, "sam", [
    ...POLICY_PATHS.map((policy) => `${policy}/endorsements`),
    `${US_POLICY}?endorsement=0`,
    `${US_POLICY}?on=2024-12-31`,
    `${US_POLICY}?endorsement=4`,
    `${CN_POLICY}?endorsement=0`,
    `${CHILD_POLICY}?endorsement=0`,
    `${US_POLICY}/endorsements/1/reversal`,
  ]);
  writeJsonArray("responses/history.json", history);

  const queries = ["", "us 2022", "海涛", "wang jianguo", "wjg", "renee", "8000", "012-34-5678", "K73920481"];
  const searches = await getAll(client, "sam", [
    ...queries.map((query) => `/policies?q=${encodeURIComponent(query)}`),
    "/policies?status=grace",
    "/policies?scope=recent",
    "/policies?customer_of=CN-2021-000007",
  ]);
  writeJsonArray("responses/searches.json", searches);

  writeJsonArray("responses/drafts.json", [
    ...(await getAll(client, "lina", ["/drafts", `${US_POLICY}/drafts`, `${CHILD_POLICY}/drafts/basic`])),
    ...(await getAll(client, "sam", [`${CN_POLICY}/drafts`])),
  ]);

  const auditPaths = AUDIT_KINDS.map((kind) => `/audit?kind=${kind}`);
  writeJsonArray("responses/audit.json", await getAll(client, "ada", auditPaths));

  const { transfers } = await client.callApi("chen", "GET", "/transfers");
  const transferPaths = transfers.flatMap(({ id }: Json) => [`/transfers/${id}`, `/transfers/${id}/result`]);
  writeJsonArray("responses/transfers.json", await getAll(client, "chen", transferPaths));

  await recordCredentials(client);
  // Each reveal adds an audit record, so these come last.
  await recordReveals(client, policies);
}

async function recordCredentials(client: Client): Promise<void> {
  const exchanges = await getAll(client, "chen", ["/accounts", "/accounts/sam/tokens"]);
  for (const credential of Object.keys(client.credentials)) {
    const expectedStatus = ["disabled", "revoked", "signed_out"].includes(credential) ? 401 : 200;
    exchanges.push(await client.sendRequest({ credential, method: "GET", path: "/me" }, expectedStatus));
  }
  writeJsonArray("responses/credentials.json", insertWildcards(exchanges, PROSE_FIELDS));
}

async function recordReveals(client: Client, policies: Exchange[]): Promise<void> {
  const exchanges = [];
  for (const { path, response } of policies) {
    const { basic, beneficiaries } = response.sections;
    const parties = ["owner", "insured"].filter((party) => basic.data[party]?.identity);
    const entries = beneficiaries.data.entries.filter((entry: Json) => entry.identity);
    const bodies = [
      ...parties.map((party) => ({ field: `${party}.identity.number` })),
      ...entries.map((entry: Json) => ({ field: "identity.number", row: entry.id })),
    ];
    for (const body of bodies) {
      exchanges.push(await client.sendRequest({ credential: "chen", method: "POST", path: `${path}/reveals`, body }));
    }
  }
  writeJsonArray("responses/reveals.json", exchanges);
}

export async function recordRetries(client: Client, state: ClientState): Promise<void> {
  const exchanges = [];
  for (const save of state.idempotentSaves) exchanges.push(await client.sendRequest(save));
  const [first] = state.idempotentSaves;
  exchanges.push(await client.sendRequest({ ...first, body: { ...first.body, reason: "Another request" } }, 422));
  writeJsonArray("responses/retries.json", insertWildcards(exchanges, PROSE_FIELDS));
}

export async function recordFeed(client: Client, state: ClientState): Promise<void> {
  const exchanges = await getAll(client, "sam", [`/endorsements?after=${state.feedCursor}`]);
  const body = { status: "lapsed", reason: "Not paid" };
  const change = await client.sendRequest({ credential: "ada", method: "POST", path: `${CHILD_POLICY}/status`, body });
  const [nextPage] = await getAll(client, "sam", [`/endorsements?after=${exchanges[0].response.next}`]);
  exchanges.push(...insertWildcards([change, nextPage], ["at", "effective_on"]));
  writeJsonArray("responses/feed.json", exchanges);
}

export async function recordWrites(client: Client, state: ClientState): Promise<void> {
  const exchanges: Exchange[] = [];
  const post = async (credential: string, path: string, body?: Json, expectedStatus?: number) =>
    exchanges.push(await client.sendRequest({ credential, method: "POST", path, body }, expectedStatus));

  await post("lina", `${US_POLICY}/locks/${state.revokedLockId}/heartbeat`, undefined, 409);
  await post("sam", `${CN_POLICY}/locks/${state.openLock.id}/heartbeat`);
  // The grant's data has the masks that the release returned.
  const grant = structuredClone(state.openLock);
  grant.data.owner.occupation = "工程师";
  exchanges.push(await client.sendRequest(buildSave("sam", CN_POLICY, grant)));
  await post("sam", `${CN_POLICY}/reveals`, { field: "owner.identity.number" });

  await post("ada", `${CN_POLICY}/endorsements/1/reversal`, { reason: "撤销", insured_consent: true });
  exchanges.push(...(await getAll(client, "sam", [`${CN_POLICY}/endorsements?limit=2`])));

  const path = `${US_POLICY}/drafts/beneficiaries`;
  const { base_version, data, stamp } = await client.callApi("lina", "GET", path);
  const body = { base_version, data, stamp: { ...stamp, serial: stamp.serial + 1 } };
  exchanges.push(await client.sendRequest({ credential: "lina", method: "PUT", path, body }));
  writeJsonArray("responses/writes.json", insertWildcards(exchanges, [...PROSE_FIELDS, "at", "effective_on"]));
}
