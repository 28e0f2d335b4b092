// Fixtures and locators shared by the tests. A test fails on any error in a browser console.

import {
  type BrowserContext,
  type BrowserContextOptions,
  test as base,
  expect,
  type Locator,
  type Page,
} from "@playwright/test";
import axe from "axe-core";
import { CompanyProxy, type UpgradeHandling } from "./proxy.ts";
import { PASSWORD, type Server, TestApp, type UserName } from "./test-app.ts";

export { expect };

/** The browser itself logs each failed request and closed socket. */
const EXPECTED_CONSOLE_ERRORS = /^Failed to load resource|^WebSocket connection to/;

export interface TransportOptions {
  /** With "polling", every page is behind a proxy that rejects WebSockets. */
  transport: "socket" | "polling";
}

type PageOptions = BrowserContextOptions & { server?: Pick<Server, "url"> };

interface Fixtures {
  openPage: (name: UserName, path: string, options?: PageOptions) => Promise<Page>;
  /** Starts a proxy in front of `servers`, which default to both of the app's. */
  startProxy: (upgradeHandling: UpgradeHandling, servers?: Pick<Server, "url">[]) => Promise<CompanyProxy>;
  policy: string;
}

export const test = base.extend<Fixtures & TransportOptions, { app: TestApp }>({
  transport: ["socket", { option: true }],

  app: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern
    async ({}, use) => {
      const app = new TestApp();
      await app.start();
      await use(app);
      await app.stop();
    },
    { scope: "worker" },
  ],

  policy: async ({ app }, use) => use(await app.createPolicy()),

  startProxy: async ({ app }, use) => {
    const proxies: CompanyProxy[] = [];
    await use(async (upgradeHandling, servers = [app.getHomeServer("sam"), app.getHomeServer("lina")]) => {
      const targetUrls = servers.map(({ url }) => url);
      const proxy = new CompanyProxy(targetUrls, upgradeHandling);
      await proxy.start();
      proxies.push(proxy);
      return proxy;
    });
    for (const proxy of proxies) await proxy.stop();
  },

  openPage: async ({ browser, app, transport, startProxy }, use) => {
    const contexts: BrowserContext[] = [];
    const errors: string[] = [];
    await use(async (name, path, { server, ...options } = {}) => {
      const { url } =
        transport === "polling" ? await startProxy("reject", server && [server]) : (server ?? app.getHomeServer(name));
      const context = await browser.newContext({ baseURL: url, ...options });
      contexts.push(context);
      context.on("weberror", (error) => errors.push(error.error().message));
      context.on("console", (message) => {
        if (message.type() === "error" && !EXPECTED_CONSOLE_ERRORS.test(message.text())) errors.push(message.text());
      });
      await createSession(context, name);
      const page = await context.newPage();
      await loadPage(page, path);
      return page;
    });
    for (const context of contexts) await context.close();
    await app.stopExtraServers();
    // Later tests share the accounts, and a chosen language would override their locale.
    app.runSql("update users set language = null where language is not null");
    expect(errors).toEqual([]);
  },
});

/** Signs `context` in as `name` with one request, which avoids loading the sign-in page. */
async function createSession(context: BrowserContext, name: UserName): Promise<void> {
  const response = await context.request.post("/sign-in", { form: { name, password: PASSWORD }, maxRedirects: 0 });
  expect(response.status(), `the sign-in of ${name}`).toBe(303);
}

/** Waits until the islands of `page` are interactive, which can be long after its `load` event. */
export async function waitForHydration(page: Page): Promise<void> {
  // Compiling the unoptimized WebAssembly is the slowest step on a busy machine, so it gets a longer timeout.
  await page.locator("html[data-hydrated]").waitFor({ state: "attached", timeout: 60_000 });
}

export async function loadPage(page: Page, path: string): Promise<void> {
  await page.goto(path);
  await waitForHydration(page);
}

export async function reloadPage(page: Page): Promise<void> {
  await page.reload();
  await waitForHydration(page);
}

export async function clickAndWaitForReload(page: Page, buttonName: string): Promise<void> {
  await Promise.all([page.waitForEvent("load"), getButton(page, buttonName).click()]);
  await waitForHydration(page);
}

/** Fills in and submits the sign-in form that `page` shows. */
export async function signIn(page: Page, name: UserName): Promise<void> {
  await page.locator("form[action='/sign-in'] [name=name]").fill(name);
  await page.locator("[name=password]").fill(PASSWORD);
  await page.keyboard.press("Enter");
  await page.waitForURL((url) => url.pathname !== "/sign-in");
  await waitForHydration(page);
}

export function getPolicyNumber(policy: string): string {
  return policy.slice("/policies/".length);
}

export function getCard(page: Page, title: string): Locator {
  return page.getByRole("region", { name: title, exact: true });
}

export function getButton(parent: Page | Locator, name: string): Locator {
  return parent.getByRole("button", { name, exact: true });
}

export function getField(parent: Locator, name: string, rowIndex = 0): Locator {
  return parent.locator(`[name="${name}"]`).nth(rowIndex);
}

/**
 * Waits until this page holds the lock on `section`. A reloaded page first shows "You are editing this in another
 * window", until it has taken over its earlier lock, and that text must not match.
 */
export async function expectEditing(section: Locator): Promise<void> {
  await expect(section).toContainText(/You are editing(?! this in another window)/);
}

export async function startEditing(page: Page, title: string): Promise<Locator> {
  const section = getCard(page, title);
  await getButton(section, "Edit").click();
  await expectEditing(section);
  return section;
}

export async function saveSection(section: Locator): Promise<void> {
  await getButton(section, "Save").click();
  await expect(section.locator("form")).toHaveCount(0);
}

/** Counts the challenges that `page` responds to, on either transport. Returns a function that waits for `count` more. */
export function trackChallenges(page: Page): (count: number) => Promise<void> {
  let receivedCount = 0;
  page.on("websocket", (socket) =>
    socket.on("framereceived", ({ payload }) => (receivedCount += Number(payload === '"challenge"'))),
  );
  page.on("request", (request) => {
    if (request.url().endsWith("/live/polls") && request.postData()?.includes('"here"')) receivedCount++;
  });
  return async (count) => {
    const expectedCount = receivedCount + count;
    await expect.poll(() => receivedCount, { timeout: 60_000 }).toBeGreaterThanOrEqual(expectedCount);
  };
}

/** Asserts that `page` has no serious axe-core violation and no horizontal overflow. */
export async function expectAccessible(page: Page, description: string): Promise<void> {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ resultTypes: ['violations'] })");
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect
    .soft(
      serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
      description,
    )
    .toEqual([]);
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  expect.soft(overflow, `${description} is wider than the window`).toBeLessThanOrEqual(0);
}
