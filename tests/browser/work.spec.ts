// My work with its live count, the backlog's reassignment form, and the working calendar.

import { randomUUID } from "node:crypto";
import type { Page } from "@playwright/test";
import {
  clickAndWaitForReload,
  expect,
  expectAccessible,
  getButton,
  getCard,
  getPolicyNumber,
  loadPage,
  signIn,
  test,
} from "./fixtures.ts";
import { PASSWORD, type TestApp, type UserName } from "./test-app.ts";

const POLL_INTERVAL_MS = 5000;

/** Adds an agent who has no work from other tests, and returns the account's name. */
async function createAgent(app: TestApp): Promise<UserName> {
  const name = `maya-${randomUUID().slice(0, 8)}`;
  await app.callApi("chen", "POST", "/accounts", { name, full_name: "Maya Ortiz", role: "agent", password: PASSWORD });
  return name as UserName;
}

function receiveRequest(app: TestApp, policy: string, assignee: string, description: string): Promise<{ id: string }> {
  return app.callApi("sam", "POST", `${policy}/change-requests`, { description, assignee });
}

function addTask(app: TestApp, policy: string, assignee: string, text: string): Promise<{ id: string }> {
  const today = app.runSql("select get_office_date()");
  return app.callApi("sam", "POST", `${policy}/notes`, { text, assignee, due_on: today });
}

/** Runs the page's timers for one poll interval at a time, and returns how many counts it requested. */
async function countPolls(page: Page, intervalCount: number): Promise<number> {
  await page.evaluate(() => {
    const counter = Object.assign(window, { pollCount: 0 });
    const originalFetch = Reflect.get(window, "originalFetch") ?? fetch;
    Reflect.set(window, "originalFetch", originalFetch);
    window.fetch = (url, options) => {
      if (String(url).endsWith("/work/count")) counter.pollCount++;
      return originalFetch(url, options);
    };
  });
  for (let index = 0; index < intervalCount; index++) await page.clock.runFor(POLL_INTERVAL_MS);
  return page.evaluate(() => Reflect.get(window, "pollCount"));
}

test("My work is the home page, and follows new work by itself", async ({ app, openPage, policy }) => {
  const maya = await createAgent(app);
  const page = await openPage(maya, "/sign-in");
  await signIn(page, maya);
  await expect(page).toHaveURL("/work");
  await expect(page.getByRole("heading", { name: "Nothing is waiting for you" })).toBeVisible();
  await page.keyboard.press("/");
  await page.keyboard.type("nora");

  await receiveRequest(app, policy, maya, "Add <b>Theo</b> as a beneficiary");
  await addTask(app, policy, maya, "Call back about the form");
  const count = page.locator("nav .work-count");
  await expect(count).toHaveText("2");
  await expect(getCard(page, "Received, to key")).toContainText("Add <b>Theo</b> as a beneficiary");
  await expect(getCard(page, "Tasks due")).toContainText(/Call back about the form.*Due today/);
  await expect(page.getByRole("searchbox")).toBeFocused();
  await expect(page.getByRole("searchbox")).toHaveValue("nora");
  await page.keyboard.press("Escape");
  await expectAccessible(page, "My work");

  await getCard(page, "Tasks due").getByRole("button").click();
  await expect(getCard(page, "Tasks due")).toHaveCount(0);
  await expect(count).toHaveText("1");
  await clickAndWaitForReload(page, "中文");
  await expect(getCard(page, "已受理待录入")).toContainText(getPolicyNumber(policy));
  await expect(count).toHaveText("1");
});

test("the count is polled less often on an idle page, and never on a hidden one", async ({ openPage }) => {
  const page = await openPage("sam", "/drafts");
  await page.clock.install();
  await loadPage(page, "/drafts");
  await page.clock.pauseAt(await page.evaluate(() => Date.now() + 1000));
  await countPolls(page, 6);
  expect(await countPolls(page, 12)).toBe(2);
  await page.keyboard.press("Shift");
  expect(await countPolls(page, 3)).toBe(3);

  await page.evaluate(() => Object.defineProperty(document, "hidden", { value: true, configurable: true }));
  expect(await countPolls(page, 12)).toBe(0);
  const request = page.waitForRequest("**/work/count");
  await page.evaluate(() => {
    Reflect.deleteProperty(document, "hidden");
    document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
  });
  await request;
});

test("disabling a user offers their work, and the backlog reassigns it", async ({ app, openPage, policy }) => {
  const [maya, colleague] = [await createAgent(app), await createAgent(app)];
  const withdrawn = await receiveRequest(app, policy, maya, "Change the address");
  await receiveRequest(app, policy, maya, "Add a rider");
  await addTask(app, policy, maya, "Call back");
  const chen = await openPage("chen", `/accounts/${maya}`);
  await getButton(chen, "Disable…").click();
  await clickAndWaitForReload(chen, "Disable");
  await expect(getCard(chen, "Open work")).toContainText("Maya Ortiz is disabled, and still has open work (3)");

  await app.callApi("ada", "POST", `/change-requests/${withdrawn.id}/withdrawal`);
  await chen.getByLabel("Reassign to").fill(colleague);
  await clickAndWaitForReload(chen, "Reassign all 3 shown");
  await expect(chen.locator(".reassignment-report .alert")).toHaveText([
    "Reassigned: 2",
    `${getPolicyNumber(policy)} was not reassigned. It no longer waits for anyone.`,
  ]);

  await chen.locator(".filters [name=assignee]").selectOption(colleague);
  await clickAndWaitForReload(chen, "Filter");
  const rows = getCard(chen, "Requests and tasks").locator("tbody tr");
  await expect(rows).toHaveText([/Call back/, /Add a rider/]);
  await chen.getByRole("checkbox", { name: /^Select Task/ }).check();
  await chen.getByLabel("Reassign to").fill(maya);
  await clickAndWaitForReload(chen, "Reassign selected");
  await expect(chen.getByRole("alert").filter({ hasText: `No enabled account is named “${maya}”` })).toBeVisible();
  await expectAccessible(chen, "the backlog");
  await chen.getByLabel("Reassign to").fill("lina");
  await clickAndWaitForReload(chen, "Reassign selected");
  await expect(rows).toHaveText([/Add a rider/]);
});

test("an admin pastes holidays into the calendar", async ({ app, openPage }) => {
  const chen = await openPage("chen", "/settings/calendar");
  const holidays = chen.getByLabel("Holidays");
  await holidays.fill("2020年10月1日至2日\n3/4/2020");
  await getButton(chen, "Save").click();
  await expect(chen.locator("output")).toContainText("In “3/4/2020”, day and month could be read either way.");
  await expect(holidays).toBeFocused();

  await holidays.fill("2020年10月1日至2日\nChristmas\tDec 25, 2020");
  await chen.getByLabel("Saturday").check();
  await clickAndWaitForReload(chen, "Save");
  await expect(chen.getByText("The calendar is saved.")).toBeVisible();
  await expect(holidays).toHaveValue("2020-10-01 Thursday\n2020-10-02 Friday\n2020-12-25 Friday\n");
  expect((await app.callApi("sam", "GET", "/settings/calendar")).working_weekdays).toContain("saturday");
  await expectAccessible(chen, "the calendar");

  await holidays.clear();
  await chen.getByLabel("Saturday").uncheck();
  await clickAndWaitForReload(chen, "Save");
  await expect(holidays).toHaveValue("");
});
