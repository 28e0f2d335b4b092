// An author and an approver take a change request through its page. Also the pages that log one and set the rules.

import type { Page } from "@playwright/test";
import {
  test as base,
  expect,
  expectAccessible,
  getButton,
  getCard,
  getField,
  getPolicyNumber,
  loadPage,
  reloadPage,
  startEditing,
  waitForHydration,
} from "./fixtures.ts";
import type { TestApp, UserName } from "./test-app.ts";

type ChangeRequest = { id: string; number: number };

const RULES_PATH = "/settings/approval-rules";

const TEXTS = {
  en: {
    basic: "Basic info",
    edit: "Edit",
    send: "Send for approval",
    keepMine: "Keep mine",
    revise: "Revise",
    approve: "Approve",
    showLatest: "Show the latest",
    change: "Requested change",
    pending: "Pending approval",
    sentStep: "Sent for approval",
    listBadge: "1 open request",
    missingForm: "Signed form is missing",
    returned: "Ada Kim returned request no.",
    revised: "Sam Okafor sent revision 2",
    committed: /Ada Kim approved request no\. \d+\. It is now endorsement no\. 2\./,
    noOther: "No other request is waiting for you.",
    approver: /Approved by\s*Ada Kim/,
  },
  "zh-CN": {
    basic: "基本信息",
    edit: "编辑",
    send: "提交复核",
    keepMine: "用我的",
    revise: "修改后重新提交",
    approve: "复核通过",
    showLatest: "查看最新内容",
    change: "申请变更内容",
    pending: "待复核",
    sentStep: "提交复核",
    listBadge: "1 件保全申请",
    missingForm: "缺少签字的申请书",
    returned: "Ada Kim 已退回保全申请",
    revised: "Sam Okafor 提交了第 2 版",
    committed: /Ada Kim 已复核通过保全申请 \d+ 号。已生成第 2 号批单。/,
    noOther: "没有其他等待您复核的申请。",
    approver: /复核人\s*Ada Kim/,
  },
} as const;

/** Sets the rules, and has both servers read them, so that neither renders a page from its cache. */
async function setRules(app: TestApp, changeTypes: string[]): Promise<void> {
  await app.callApi("chen", "PUT", RULES_PATH, { change_types: changeTypes });
  for (const name of ["sam", "lina"] as const) await app.callApi(name, "GET", RULES_PATH);
}

/** Contact changes need approval, and no request is pending. Other tests share the worker's database. */
const test = base.extend<{ contactRule: undefined }>({
  contactRule: [
    async ({ app }, use) => {
      const { requests } = await app.callApi("ada", "GET", "/change-requests?state=pending_approval&limit=200");
      for (const { id } of requests) await app.callApi("ada", "POST", `/change-requests/${id}/withdrawal`);
      await setRules(app, ["contact_change"]);
      await use(undefined);
      await setRules(app, []);
    },
    { auto: true },
  ],
});

/** Has `name` send a change of the owner's phone through the API. Returns its request. */
async function sendPhone(app: TestApp, name: UserName, policy: string, phone: string): Promise<ChangeRequest> {
  const { version, data } = (await app.callApi(name, "GET", policy)).sections.basic;
  data.owner.phone = phone;
  const body = { changes: { basic: { base_version: version, data } } };
  return (await app.callApi(name, "POST", `${policy}/endorsements`, body)).request;
}

async function getState(app: TestApp, request: ChangeRequest): Promise<string> {
  return (await app.callApi("ada", "GET", `/change-requests/${request.id}`)).state;
}

/** Runs `action`, and waits until the page that it loads is interactive. */
async function waitForNextPage(page: Page, action: () => Promise<void>): Promise<void> {
  await Promise.all([page.waitForEvent("load"), action()]);
  await waitForHydration(page);
}

async function approveByKeyboard(page: Page): Promise<void> {
  await page.keyboard.press("a");
  await waitForNextPage(page, () => page.keyboard.press("Enter"));
}

for (const [authorLocale, approverLocale] of [
  ["en", "zh-CN"],
  ["zh-CN", "en"],
] as const) {
  test(`an author in ${authorLocale} sends and revises, and an approver in ${approverLocale} decides`, async ({
    app,
    openPage,
    policy,
  }) => {
    const authorText = TEXTS[authorLocale];
    const approverText = TEXTS[approverLocale];
    const author = await openPage("sam", policy, { locale: authorLocale });
    const approver = await openPage("ada", "/policies", { locale: approverLocale, server: app.getHomeServer("lina") });
    const basic = getCard(author, authorText.basic);
    await getButton(basic, authorText.edit).click();
    await getField(basic, "owner.phone").fill("+1 503 555 0177");
    await getField(basic, "reason").fill("Moved <b>house</b>");
    await getButton(basic, authorText.send).click();
    await expect(basic.locator(".open-request")).toContainText(authorText.pending);
    await expect(author.locator("aside .timeline")).toContainText(authorText.sentStep);
    const listRow = approver.getByRole("row").filter({ hasText: getPolicyNumber(policy) });
    await expect(listRow).toContainText(approverText.listBadge);

    await loadPage(approver, "/change-requests/next");
    const requestPath = new URL(approver.url()).pathname;
    const change = getCard(approver, approverText.change);
    await expect(change).toContainText(/0142.*0177.*Moved <b>house<\/b>/);
    await expect(change.locator("input, textarea, button")).toHaveCount(0);
    await expectAccessible(approver, "a pending request");
    await loadPage(author, requestPath);
    await expect(getButton(author, authorText.approve)).toHaveCount(0);

    await approver.keyboard.press("1");
    await approver.keyboard.press("r");
    await approver.keyboard.type("Call back a.m.");
    const reason = `${approverText.missingForm}\nCall back a.m.`;
    await expect(approver.locator("#decision-reason")).toHaveValue(reason);
    await waitForNextPage(approver, () => approver.keyboard.press("Control+Enter"));
    await expect(approver.locator("main")).toContainText(approverText.noOther);
    await expect(author.locator("#request-outdated")).toContainText(authorText.returned);

    const competing = await sendPhone(app, "lina", policy, "+15035550199");
    await app.callApi("chen", "POST", `/change-requests/${competing.id}/approval`, { revision: 1 });
    await waitForNextPage(author, () => author.getByRole("link", { name: authorText.showLatest }).click());
    expect(await author.locator(".decision-reason").innerText()).toBe(reason);
    await waitForNextPage(author, () => getButton(author, authorText.revise).click());
    await expect(basic.locator(".merge tbody tr")).toHaveText([/0142.*0199.*0177/]);
    await getButton(basic, authorText.keepMine).click();
    await expect(getField(basic, "reason")).toHaveValue("Moved <b>house</b>");
    await getButton(basic, authorText.send).click();

    await expect(approver.locator("#request-outdated")).toContainText(approverText.revised);
    await waitForNextPage(approver, () => approver.getByRole("link", { name: approverText.showLatest }).click());
    await expect(change).toContainText(/0199.*0177/);
    await expect(approver.locator("#decision-reason")).toHaveValue("");
    await approveByKeyboard(approver);
    await expect(approver.locator(".request-notices")).toContainText(approverText.committed);
    await expect(basic.locator(".open-request")).toHaveCount(0);
    await expect(basic).toContainText("0177");
    await author.goto(`${policy}/endorsements/2`);
    await expect(author.locator(".print-document")).toContainText(authorText.approver);
  });
}

test("two approvers see each other, only one decision succeeds, and no key approves the next request @polling", async ({
  app,
  openPage,
  policy,
}) => {
  const first = await sendPhone(app, "sam", policy, "+15035550177");
  const second = await sendPhone(app, "sam", await app.createPolicy(), "+15035550188");
  const lina = await openPage("lina", policy);
  const heldSection = await startEditing(lina, "Basic info");
  const ada = await openPage("ada", `/change-requests/${first.id}`);
  const chen = await openPage("chen", `/change-requests/${first.id}`);
  await expect(ada.getByRole("img", { name: "Chen Wei" })).toBeVisible();
  await expect(chen.getByRole("img", { name: "Ada Kim" })).toBeVisible();

  const reason = chen.locator("#decision-reason");
  await getButton(chen, "Return").click();
  await expect(reason).toHaveAttribute("aria-invalid", "true");
  await reason.fill("Who called?");
  await reloadPage(chen);
  await expect(reason).toHaveValue("Who called?");

  await ada.keyboard.press("a");
  await waitForNextPage(ada, () => ada.keyboard.down("Enter"));
  await expect(ada.getByRole("heading", { level: 1 })).toContainText(`Request no. ${second.number}`);
  const waiting = `Ada Kim approved request no. ${first.number}. It will be applied as soon as the section is free.`;
  await expect(ada.locator("main")).toContainText(waiting);
  const approvals: string[] = [];
  ada.on("request", (request) => request.url().endsWith("/approval") && approvals.push(request.url()));
  await ada.keyboard.down("Enter");
  await ada.keyboard.up("Enter");
  await ada.keyboard.press("Enter");
  await getButton(ada, "Approve").click();
  await expect(ada.getByRole("checkbox", { name: "I have checked revision 1" })).toBeFocused();

  await expect(chen.locator("#request-outdated")).toContainText(waiting);
  await expect(getButton(chen, "Approve")).toBeHidden();
  await reason.press("Control+Enter");
  await expect(chen.locator(".return-form output")).toBeVisible();
  await expect(reason).toHaveValue("Who called?");
  expect(await getState(app, first)).toBe("approved");

  await expect(heldSection).toContainText(`Request no. ${first.number} is approved, and is waiting for this section`);
  await getButton(heldSection, "Cancel").click();
  await expect(chen.locator("#request-outdated")).toContainText("It is now endorsement no. 1.");
  await expect(heldSection).toContainText("0177");
  expect(approvals).toEqual([]);

  await ada.locator("#decision-reason").fill("Not the owner");
  await getButton(ada, "Reject…").click();
  await waitForNextPage(ada, () => getButton(ada.getByRole("dialog"), "Reject").click());
  await expect(ada.locator(".request-notices")).toContainText(/Ada Kim rejected.*Not the owner/);
});

test("typed text never approves, and an approval with a return reason needs confirmation", async ({
  app,
  openPage,
  policy,
}) => {
  const request = await sendPhone(app, "sam", policy, "+15035550177");
  const ada = await openPage("ada", `/change-requests/${request.id}`);
  const checkbox = ada.getByRole("checkbox", { name: "I have checked revision 1" });
  await ada.keyboard.press("a");
  await expect(checkbox).toBeChecked();
  for (const text of ["ge", "2date", "visa"]) {
    await ada.keyboard.type(text);
    await expect(checkbox).not.toBeChecked();
    await expect(checkbox).not.toBeFocused();
  }

  await checkbox.check();
  await ada.keyboard.press("Enter");
  const dialog = ada.getByRole("dialog");
  await expect(dialog).toContainText("You have entered a reason");
  await expect(getButton(dialog, "Cancel")).toBeFocused();
  expect(await getState(app, request)).toBe("pending_approval");
  await waitForNextPage(ada, () => getButton(dialog, "Approve").click());
  expect(await getState(app, request)).toBe("committed");
});

test("a request is logged as received, offered to its assignee to key, and withdrawn", async ({ openPage, policy }) => {
  const sam = await openPage("sam", policy);
  await waitForNextPage(sam, () => sam.getByRole("link", { name: "Log a request to key later" }).click());
  await sam.getByLabel("What the applicant asks for").fill("New phone\n</textarea><i>on the form</i>");
  await sam.getByLabel("Channel").selectOption("mail");
  await sam.getByLabel("Who will key it").fill("lina");
  await sam.getByLabel("Date signed").fill("2072-01-01");
  await getButton(sam, "Log as received").click();
  await expect(sam.getByLabel("Date signed")).toHaveAttribute("aria-invalid", "true");
  await sam.getByLabel("Date signed").fill("2025-03-01");
  await expectAccessible(sam, "the form that logs a request");
  await waitForNextPage(sam, () => getButton(sam, "Log as received").click());
  await expect(getCard(sam, "Requested change")).toContainText("</textarea><i>on the form</i>");
  await expect(getCard(sam, "Request details")).toContainText(/Nora Lindqvist.*Mail.*2025.*Assigned toLi Na/);

  const id = sam.url().split("/").at(-1);
  const lina = await openPage("lina", `/change-requests/${id}`);
  await expect(lina.getByRole("link", { name: "Key this change" })).toHaveAttribute("href", `${policy}?request=${id}`);
  await getButton(lina, "Withdraw request…").click();
  await waitForNextPage(lina, () => getButton(lina.getByRole("dialog"), "Withdraw request").click());
  await expect(sam.locator("#request-outdated")).toContainText("Li Na withdrew request no.");
  await expect(sam.getByRole("link", { name: "Key this change" })).toBeHidden();
});

test("an admin saves the recommended rules with a threshold, and an older tab can't overwrite them", async ({
  app,
  openPage,
}) => {
  const chen = await openPage("chen", RULES_PATH);
  const olderTab = await chen.context().newPage();
  await loadPage(olderTab, RULES_PATH);
  const getRule = (page: Page, changeType: string, label: string) =>
    page.getByRole("group", { name: changeType }).getByLabel(label, { exact: true });
  await expect(getRule(chen, "Contact change", "Needs approval")).toBeChecked();

  await waitForNextPage(chen, () => chen.getByRole("link", { name: "Use the recommended rules" }).click());
  await expect(getRule(chen, "Contact change", "Needs approval")).not.toBeChecked();
  await getRule(chen, "Beneficiary change", "Needs approval and an attachment").check();
  await chen.getByLabel("USD").fill("lots");
  await getButton(chen, "Save rules").click();
  await expect(chen.getByLabel("USD")).toHaveAttribute("aria-invalid", "true");
  await chen.getByLabel("USD").fill("250k");
  await waitForNextPage(chen, () => getButton(chen, "Save rules").click());
  await expect(chen.getByText("The rules are saved")).toBeVisible();
  await expect(chen.getByLabel("USD")).toHaveValue("250,000.00");
  await expectAccessible(chen, "the approval rules");

  await getButton(olderTab, "Save rules").click();
  await expect(olderTab.locator("output")).toContainText("Someone changed the approval rules");
  const rules = await app.callApi("chen", "GET", RULES_PATH);
  expect(rules.change_types).toHaveLength(7);
  expect(rules).toMatchObject({
    thresholds: [{ currency: "USD", face_amount: "250000.00" }],
    attachment_required: ["beneficiary_change"],
  });
});
