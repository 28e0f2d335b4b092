// Records a transcript that has every socket message, in both directions.

import { randomUUID } from "node:crypto";
import { expect } from "@playwright/test";
import type { Database } from "../database.ts";
import type { TestApp } from "../test-app.ts";
import type { Client, Json } from "./client.ts";
import { CN_POLICY } from "./data.ts";
import { insertWildcards, writeJsonArray } from "./output.ts";
import type { ClientState } from "./populate.ts";

const VARIABLE_FIELDS = ["build", "now", "since", "last_input_at", "title", "detail", "message"];

/** A list of steps, with one socket for each credential. */
class Transcript {
  readonly steps: Json[] = [];
  private readonly sockets = new Map<string, { socket: WebSocket; messages: Json[] }>();

  constructor(private readonly client: Client) {}

  async openSocket(credential: string): Promise<void> {
    const url = `${this.client.server.url.replace("http", "ws")}/api/v1/live`;
    // Node's WebSocket takes headers, which the DOM's type does not declare.
    const socket = new WebSocket(url, { headers: this.client.getHeaders(credential) } as Json);
    const messages: Json[] = [];
    socket.addEventListener("message", ({ data }) => messages.push(JSON.parse(data)));
    this.sockets.set(credential, { socket, messages });
    this.steps.push({ open: credential });
    await this.receiveMessage(credential, (message) => message.welcome);
  }

  sendMessage(credential: string, message: Json): void {
    this.sockets.get(credential)?.socket.send(JSON.stringify(message));
    this.steps.push({ send: { credential, message } });
  }

  /** Discards messages until one satisfies `predicate`, and records that one. */
  async receiveMessage(credential: string, predicate: (message: Json) => unknown): Promise<void> {
    const messages = this.sockets.get(credential)?.messages ?? [];
    await expect.poll(() => messages.some(predicate), { message: `a message for ${predicate}` }).toBe(true);
    const message = messages.splice(0, messages.findIndex(predicate) + 1).at(-1);
    this.steps.push({ receive: { credential, message: insertWildcards(message, VARIABLE_FIELDS) } });
  }

  async sendRequest(credential: string, method: string, path: string, body?: Json, status?: number): Promise<void> {
    const exchange = await this.client.sendRequest({ credential, method, path, body }, status);
    this.steps.push({ request: { ...exchange, response: insertWildcards(exchange.response, VARIABLE_FIELDS) } });
  }
}

export async function recordSocket(
  client: Client,
  state: ClientState,
  app: TestApp,
  database: Database,
): Promise<void> {
  const transcript = new Transcript(client);
  const lock = state.openLock.id;
  const sendHeartbeat = async (idle_ms: number, untouched: boolean) => {
    transcript.sendMessage("sam", { heartbeat: [{ lock, idle_ms, untouched }] });
    await transcript.receiveMessage("sam", (message) => message.renewed);
  };

  await transcript.openSocket("sam");
  transcript.sendMessage("sam", { watch_board: {} });
  await transcript.receiveMessage("sam", (message) => message.problem);
  transcript.sendMessage("sam", { watch_policy: "CN-2021-000007" });
  await transcript.receiveMessage("sam", (message) => message === "challenge");
  transcript.sendMessage("sam", { here: { gave_input: true } });
  await sendHeartbeat(60_000, true);
  await sendHeartbeat(0, false);

  const waiting = { sections: ["basic"], waiter: randomUUID(), editor: randomUUID() };
  await transcript.sendRequest("lina", "POST", `${CN_POLICY}/locks`, waiting, 423);
  await transcript.sendRequest("lina", "POST", `${CN_POLICY}/locks/${lock}/hand-over-request`, { message: "急" });
  await transcript.receiveMessage("sam", (message) => message.policy?.asks.length && message.policy.lines.length);

  await transcript.openSocket("ada");
  transcript.sendMessage("ada", { watch_list: ["CN-2021-000007"] });
  await transcript.receiveMessage("ada", (message) => message.list?.length);
  transcript.sendMessage("ada", { watch_board: { q: "sam", section: "basic", after: null } });
  await transcript.receiveMessage("ada", (message) => message.board?.waiting);

  await transcript.sendRequest("chen", "POST", `${CN_POLICY}/locks/${lock}/forced-release`, { reason: "Urgent" });
  await sendHeartbeat(0, false);
  await transcript.sendRequest("chen", "PATCH", "/accounts/sam", { disabled: true });
  await transcript.receiveMessage("sam", (message) => message.signed_out);

  app.runSql(`alter database ${database.name} allow_connections false`);
  app.runSql(`select pg_terminate_backend(pid) from pg_stat_activity where datname = '${database.name}'`);
  transcript.steps.push("disconnect_database");
  await transcript.receiveMessage("ada", (message) => message.database_is_up === false);
  writeJsonArray("public-names/socket.json", transcript.steps);
}
