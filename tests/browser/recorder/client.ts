// Calls one server with named credentials.

import { expect } from "@playwright/test";
import { PASSWORD, type Server } from "../test-app.ts";

// biome-ignore lint/suspicious/noExplicitAny: each caller knows the shape of the response that it requested
export type Json = any;
export type Credentials = Record<string, { token: string } | { cookie: string }>;

/** `path` is relative to `/api/v1`, and `credential` is a key of `Credentials`. */
export type Request = { credential: string; method: string; path: string; body?: Json; idempotency_key?: string };
export type Exchange = Request & { status: number; response: Json };

export class Client {
  constructor(
    readonly server: Server,
    readonly credentials: Credentials,
  ) {}

  getHeaders(credentialName: string): Record<string, string> {
    const credential = this.credentials[credentialName];
    return "token" in credential ? { authorization: `Bearer ${credential.token}` } : { cookie: credential.cookie };
  }

  /** Sends `request`, and throws unless the response has `expectedStatus`, or by default any 2xx status. */
  async sendRequest(request: Request, expectedStatus?: number): Promise<Exchange> {
    const headers = this.getHeaders(request.credential);
    if (request.idempotency_key) headers["idempotency-key"] = request.idempotency_key;
    const body = typeof request.body === "string" ? request.body : JSON.stringify(request.body);
    const response = await fetch(`${this.server.url}/api/v1${request.path}`, { method: request.method, headers, body });
    // Unlike `response.text()`, this keeps the byte order mark of a CSV file.
    const text = Buffer.from(await response.arrayBuffer()).toString();
    if (expectedStatus ? response.status !== expectedStatus : !response.ok) {
      throw new Error(`${request.method} ${request.path} returned ${response.status}: ${text}`);
    }
    const isJson = response.headers.get("content-type")?.includes("json");
    return { ...request, status: response.status, response: isJson ? JSON.parse(text) : text };
  }

  /** Returns the body of a 2xx response. */
  async callApi(credential: string, method: string, path: string, body?: Json): Promise<Json> {
    return (await this.sendRequest({ credential, method, path, body })).response;
  }

  /** Submits the sign-in form, and returns the session cookie, which is empty if the sign-in was rejected. */
  async signIn(name: string, password = PASSWORD): Promise<string> {
    const body = new URLSearchParams({ name, password });
    const response = await fetch(`${this.server.url}/sign-in`, { method: "POST", body, redirect: "manual" });
    const cookies = response.headers.getSetCookie().map((header) => header.split(";")[0]);
    return cookies.find((cookie) => cookie.startsWith("policydesk=")) ?? "";
  }

  async waitForRedis(): Promise<void> {
    await expect.poll(async () => (await (await fetch(`${this.server.url}/readyz`)).json()).redis).toBe("up");
  }

  async waitForTransfer(credential: string, id: string): Promise<void> {
    const getState = async () => (await this.callApi(credential, "GET", `/transfers/${id}/progress`)).state;
    await expect.poll(getState).toBe("finished");
  }
}
