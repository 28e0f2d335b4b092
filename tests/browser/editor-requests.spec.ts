// The policy page says what Save will do and what it did, and shows the policy's open change requests.

import type { Locator, Page } from "@playwright/test";
import {
  test as base,
  expect,
  expectAccessible,
  expectEditing,
  getButton,
  getCard,
  getField,
  getPolicyNumber,
  loadPage,
  reloadPage,
  saveSection,
  startEditing,
  waitForHydration,
} from "./fixtures.ts";
import type { Policy, TestApp } from "./test-app.ts";

type Rules = { change_types: string[]; attachment_required?: string[] };
type ChangeRequest = { id: string; number: number };

/** Other tests share the worker's database, so the rules are removed after each test. */
const test = base.extend<{ setRules: (rules: Rules) => Promise<void> }>({
  setRules: async ({ app }, use) => {
    const setRules = (rules: Rules) => app.callApi("chen", "PUT", "/settings/approval-rules", rules);
    await use(setRules);
    await setRules({ change_types: [] });
  },
});

const FUTURE_DATE = new Date(Date.now() + 30 * 86_400_000).toISOString().slice(0, 10);

async function listRequests(app: TestApp, policy: string) {
  return (await app.callApi("ada", "GET", `/change-requests?policy=${getPolicyNumber(policy)}`)).requests;
}

/** Has Li Na send a change to the section `name` through the API. Returns its request, if it did not commit. */
async function sendChange<Name extends "basic" | "coverage">(
  app: TestApp,
  policy: string,
  name: Name,
  change: (data: Policy[Name]) => unknown,
  details: object = {},
): Promise<ChangeRequest> {
  const { version, data } = (await app.callApi("lina", "GET", policy)).sections[name];
  change(data);
  const body = { changes: { [name]: { base_version: version, data } }, ...details };
  return (await app.callApi("lina", "POST", `${policy}/endorsements`, body)).request;
}

function getHeldAlert(parent: Page | Locator): Locator {
  return parent.getByRole("status").filter({ hasText: /Sent for approval|Scheduled for/ });
}

test("a held save says so, also under rules that the page has not seen, and a second one is refused", async ({
  app,
  openPage,
  policy,
  setRules,
}) => {
  const sam = await openPage("sam", policy);
  const coverage = await startEditing(sam, "Coverage");
  await getField(coverage, "sum_insured").fill("300,000");
  await expect(getField(coverage, "intake.applicant")).toBeHidden();
  await setRules({ change_types: [], attachment_required: ["coverage_change"] });
  const lina = await openPage("lina", policy);
  await saveSection(coverage);
  await expect(getHeldAlert(coverage)).toContainText("Sent for approval.");
  await expect(coverage).not.toContainText("Saved");
  expect(await app.listLockHolders(policy)).toEqual([]);
  const [request] = await listRequests(app, policy);
  const requestPath = `/change-requests/${request.id}`;
  await expect(getHeldAlert(coverage).getByRole("link")).toHaveAttribute("href", requestPath);

  await expect(getCard(lina, "Coverage").locator(".open-request")).toContainText(
    /Pending approval.*Sam Okafor.*250,000\.00 → 300,000\.00/,
  );
  const second = await startEditing(lina, "Coverage");
  await getField(second, "premium").fill("700");
  await expect(second).toContainText(/A second person must approve this change\. It needs an attachment/);
  await expect(second).not.toContainText("also changes a field");
  await getField(second, "sum_insured").fill("350,000");
  await expect(second).toContainText(`Request no. ${request.number} (Pending approval) also changes a field`);
  await getField(second, "intake.applicant").fill("Nora Lindqvist");
  await expectAccessible(lina, "a form whose change needs approval");
  await getButton(second, "Send for approval").click();
  await expect(second.getByRole("alert").getByRole("link")).toHaveAttribute("href", requestPath);
  await expectEditing(second);
  await expect(getField(second, "sum_insured")).toHaveValue("350,000");
  await expect(getField(second, "intake.applicant")).toHaveValue("Nora Lindqvist");

  const basic = await startEditing(sam, "Basic info");
  await getField(basic, "owner.phone").fill("+1 503 555 0100");
  await sam.keyboard.press("Enter");
  await expect(basic).toContainText("Saved");

  await app.callApi("sam", "POST", `${requestPath}/withdrawal`);
  await expect(coverage).not.toContainText(/Sent for approval|Pending approval/);
});

test("sections that are scheduled together are reported after a reload with the save in flight", async ({
  app,
  openPage,
  policy,
}) => {
  const sam = await openPage("sam", policy);
  await getButton(sam, "Edit together…").click();
  await sam.getByRole("dialog").getByLabel("Beneficiaries").uncheck();
  await getButton(sam.getByRole("dialog"), "Edit").click();
  const basic = getCard(sam, "Basic info");
  const coverage = getCard(sam, "Coverage");
  await getField(basic, "owner.address").fill("7 Mill Court, Madison WI");
  await getField(coverage, "premium").fill("700");

  await getField(coverage, "effective_on").fill("2072-01-01");
  await expect(getField(coverage, "effective_on")).toHaveAttribute("aria-invalid", "true");
  await getField(coverage, "effective_on").fill(FUTURE_DATE);
  await sam.route("**/endorsements", (route) => route.abort());
  await sam.route("**/endorsements", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await coverage.getByRole("button", { name: /^Schedule for \d+ \w+ \d{4}$/ }).click();
  await expect(coverage).toContainText("the save will be sent again");
  await reloadPage(sam);

  for (const section of [basic, coverage]) {
    await expect(getHeldAlert(section)).toContainText("Scheduled for");
    await expect(section.locator(".open-request")).toContainText(/Scheduled.*effective/);
    await expect(section.locator("form")).toHaveCount(0);
  }
  expect(await listRequests(app, policy)).toMatchObject([{ state: "scheduled", effective_on: FUTURE_DATE }]);
  await expect.poll(() => app.callApi("sam", "GET", `${policy}/drafts`)).toEqual({ drafts: {} });
});

test("the holder is told of approved and due changes, and merges with a due one under the same lock", async ({
  app,
  openPage,
  policy,
  setRules,
}) => {
  await setRules({ change_types: ["coverage_change"] });
  const schedule = { effective_on: FUTURE_DATE, schedule: true };
  const due = await sendChange(app, policy, "basic", (data) => (data.owner.phone = "+15035550100"), schedule);
  const pending = await sendChange(app, policy, "coverage", (data) => (data.items[0].premium = "700"));
  const sam = await openPage("sam", policy);

  const coverage = await startEditing(sam, "Coverage");
  await app.callApi("ada", "POST", `/change-requests/${pending.id}/approval`, { revision: 1 });
  await expect(coverage).toContainText(`Request no. ${pending.number} is approved, and is waiting for this section`);
  await expect(getButton(sam, "Coverage: a request is waiting")).toBeVisible();
  await getButton(coverage, "Cancel").click();
  await expect(getCard(sam, "History")).toContainText("Approved by Ada Kim");

  const basic = await startEditing(sam, "Basic info");
  await getField(basic, "owner.phone").fill("+1 503 555 0199");
  await expect(basic).toContainText("(Scheduled) also changes a field");
  app.runSql(`
    update change_requests set due_at = now(), attempt_at = now(), effective_on = current_date - 1
    where id = '${due.id}';
    update policies set next_due_at = now()
    where key = (select policy from change_requests where id = '${due.id}')`);
  // A note makes the servers publish the policy's requests again.
  await app.callApi("lina", "POST", `${policy}/notes`, { text: "Due today" });
  await expect(basic).toContainText(`Request no. ${due.number} is due, and is waiting for this section`);
  const { locks } = await app.callApi("sam", "GET", `${policy}/locks`);
  await getButton(basic, "Save").click();
  await getButton(basic, "Keep mine").click();
  await expectEditing(basic);
  expect((await app.callApi("sam", "GET", `${policy}/locks`)).locks).toMatchObject([{ id: locks[0].id }]);

  // Only the server knows that the due change has set this field since the date.
  const dateField = getField(basic, "effective_on");
  await dateField.fill("2025-03-01");
  await getButton(basic, "Save").click();
  await expect(dateField).toHaveAccessibleDescription(/no\. 2/i);
  await dateField.fill("");
  await saveSection(basic);
  expect((await app.callApi("sam", "GET", policy)).sections.basic.data.owner.phone).toBe("+15035550199");
});

test("a received request is keyed once, and after its return opens merged with nothing to retype", async ({
  app,
  openPage,
  policy,
  setRules,
}) => {
  await setRules({ change_types: ["personal_details_change"] });
  const intake = { applicant: "Nora Lindqvist", channel: "mail" };
  await app.callApi("lina", "POST", `${policy}/change-requests`, { intake, description: "Correct the birth date" });
  const [request] = await listRequests(app, policy);
  const requestPath = `/change-requests/${request.id}`;
  const sam = await openPage("sam", `${policy}?request=${request.id}`);
  await expect(sam.getByText(`You are keying request no. ${request.number}.`)).toBeVisible();
  const basic = await startEditing(sam, "Basic info");
  await getButton(basic, "Detach").click();
  await expect(sam).toHaveURL(policy);
  await getButton(basic, "Cancel").click();

  await loadPage(sam, `${policy}?request=${request.id}`);
  await startEditing(sam, "Basic info");
  await expect(basic).toContainText(`This change is for request no. ${request.number}.`);
  await getField(basic, "owner.born_on").fill("1984-11-20");
  await getField(basic, "reason").fill("Typing error");
  await basic.getByText("Who asked, and how").click();
  await getField(basic, "intake.verification").selectOption("signature");
  await getButton(basic, "Send for approval").click();
  await expect(getHeldAlert(basic)).toContainText(`Request no. ${request.number}`);
  await expect(sam).toHaveURL(policy);

  await app.callApi("ada", "POST", `${requestPath}/return`, { revision: 1, reason: "The form says the 22nd" });
  await sendChange(app, policy, "basic", (data) => (data.owner.address = "7 Mill Court, Madison WI"));
  await app.callApi("sam", "POST", `${requestPath}/drafts`);
  await loadPage(sam, `${policy}?request=${request.id}`);
  await expectEditing(basic);
  await expect(basic.locator(".merge")).toContainText("7 Mill Court");
  await expect(getField(basic, "owner.born_on")).toHaveValue("1984-11-20");
  await expect(getField(basic, "reason")).toHaveValue("Typing error");
  await getField(basic, "owner.born_on").fill("1984-11-22");
  await getButton(basic, "Send for approval").click();
  await expect(getHeldAlert(basic)).toBeVisible();
  expect(await listRequests(app, policy)).toMatchObject([
    { revision: 2, intake: { ...intake, verification: "signature" }, differences: [{ after: "1984-11-22" }] },
  ]);
});

test("a change of status and a reversal are sent for approval, or scheduled", async ({
  app,
  openPage,
  policy,
  setRules,
}) => {
  await sendChange(app, policy, "coverage", (data) => (data.items[0].premium = "6400"));
  const ada = await openPage("ada", policy);
  const dialog = ada.getByRole("dialog");
  await getButton(ada, "Change status…").click();
  await dialog.getByLabel("Effective date").fill(FUTURE_DATE);
  await expect(dialog.getByRole("button", { name: /^Schedule for/ })).toBeVisible();
  await getButton(dialog, "Cancel").click();

  await setRules({ change_types: ["status_change", "reversal"] });
  await getButton(ada, "Change status…").click();
  await dialog.getByRole("combobox", { name: "Status" }).selectOption("paid_up");
  await dialog.getByLabel("Effective date").fill(FUTURE_DATE);
  await dialog.getByLabel("Reason").fill("Last premium");
  await getButton(dialog, "Send for approval").click();
  await expect(getHeldAlert(ada)).toContainText("Sent for approval.");
  await expect(ada.locator(".open-request")).toContainText(/Pending approval.*Ada Kim.*In force → Paid up/);

  const [request] = await listRequests(app, policy);
  await app.callApi("chen", "POST", `/change-requests/${request.id}/return`, { revision: 1, reason: "Check it" });
  await loadPage(ada, `${policy}?request=${request.id}`);
  await expect(dialog.getByLabel("Reason")).toHaveValue("Last premium");
  await expect(dialog.getByLabel("Effective date")).toHaveValue(FUTURE_DATE);
  await getButton(dialog, "Send for approval").click();
  await expect(getHeldAlert(ada)).toContainText(`Request no. ${request.number}`);

  await getCard(ada, "History").getByRole("link", { name: "No. 1", exact: true }).click();
  await ada.waitForURL(/endorsements\/1$/);
  await waitForHydration(ada);
  await getButton(ada, "Reverse…").click();
  await dialog.getByLabel("Reason").fill("Slipped a zero");
  await getButton(dialog, "Send for approval").click();
  await expect(getHeldAlert(ada)).toContainText("Sent for approval.");
  expect(await listRequests(app, policy)).toMatchObject([
    { state: "pending_approval", reverses: 1 },
    { state: "pending_approval", revision: 2, effective_on: FUTURE_DATE, status: { after: "paid_up" } },
  ]);
});
