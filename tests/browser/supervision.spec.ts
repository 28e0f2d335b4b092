// Actions and access on the board, the audit trail and the account pages.
import type { Page } from "@playwright/test";
import {
  clickAndWaitForReload,
  expect,
  expectEditing,
  getButton,
  getCard,
  getField,
  getPolicyNumber,
  loadPage,
  reloadPage,
  saveSection,
  startEditing,
  test,
  waitForHydration,
} from "./fixtures.ts";
import { PASSWORD } from "./test-app.ts";

async function openForceReleaseDialog(board: Page, policy: string): Promise<void> {
  await board.getByLabel("Filter by person or policy").fill(getPolicyNumber(policy));
  await expect(board.locator("tbody tr")).toHaveText([new RegExp(getPolicyNumber(policy))]);
  await getButton(board, "Force release…").click();
  await board.getByLabel("Reason").fill("Customer on line 2");
}

test("a forced release reaches a holder who reloads while the dialog is open", async ({ app, openPage, policy }) => {
  const sam = await openPage("sam", policy);
  const chen = await openPage("chen", "/board");
  const basic = await startEditing(sam, "Basic info");
  await openForceReleaseDialog(chen, policy);
  await reloadPage(sam);
  await expectEditing(basic);

  await getButton(chen, "Force release").click();
  await expect(basic.getByRole("alert")).toContainText("Chen Wei released your lock");
  expect(await app.listLockHolders(policy)).toEqual([]);
});

test("the force release dialog says when the lock has already ended", async ({ app, openPage, policy }) => {
  const sam = await openPage("sam", policy);
  const chen = await openPage("chen", "/board");
  const coverage = await startEditing(sam, "Coverage");
  await openForceReleaseDialog(chen, policy);
  await getField(coverage, "plan").fill("Term 25");
  await saveSection(coverage);
  await startEditing(await openPage("lina", policy), "Coverage");

  await getButton(chen, "Force release").click();
  await expect(chen.getByRole("dialog")).toContainText("Nothing was released");
  expect(await app.listLockHolders(policy)).toEqual(["lina"]);
});

test("the board filters by owner, restores its filter, and shows the state of a nudge", async ({ app, openPage }) => {
  const owner = `Owner ${Date.now()}`;
  const policy = await app.createPolicy(({ basic }) => (basic.owner.name = owner));
  const basic = await startEditing(await openPage("sam", policy), "Basic info");
  const ada = await openPage("ada", "/board");
  const rows = ada.locator("tbody tr");
  await ada.getByLabel("Filter by person or policy").fill(owner.toLowerCase());
  await app.callApi("lina", "POST", `${policy}/locks`, { sections: ["coverage"] });
  await expect(rows).toHaveText([/Sam Okafor/, /Li Na.*API script.*ago/]);
  await expect(rows.first()).not.toContainText("API script");
  await expect(ada.locator(".tiles small").first()).toHaveText(/^Scale 0–\d+ · last \d+ s$/);
  await ada.getByRole("combobox", { name: "Section" }).selectOption("basic");
  await expect(rows).toHaveCount(1);

  await getButton(ada, "Nudge").click();
  await getButton(ada, "Send").click();
  await expect(rows.getByRole("status")).toHaveText("Nudge sent");
  await getButton(basic, "Not yet").click();
  await expect(rows.getByRole("status")).toHaveText("Replied: not yet");

  await rows.getByRole("link").click();
  await expect(getCard(ada, "Basic info")).toContainText("Sam Okafor");
  await expect(getButton(ada, "Force release…")).toHaveCount(0);
  await ada.goBack();
  await waitForHydration(ada);
  await expect(ada.getByLabel("Filter by person or policy")).toHaveValue(owner.toLowerCase());
  await expect(ada.getByRole("combobox", { name: "Section" })).toHaveValue("basic");
  await expect(rows).toHaveText([/Sam Okafor/]);
  await clickAndWaitForReload(ada, "中文");
  await expect(ada.getByLabel("按人员或保单筛选")).toHaveValue(owner.toLowerCase());
});

test("an admin forces a release from the policy's page", async ({ app, openPage, policy }) => {
  const basic = await startEditing(await openPage("sam", policy), "Basic info");
  const chen = await openPage("chen", policy);
  await startEditing(chen, "Coverage");
  await getButton(chen, "Force release…").click();
  await chen.getByRole("dialog").getByLabel("Reason").fill("Customer on line 2");
  await getButton(chen, "Force release").click();
  await expect(basic.getByRole("alert")).toContainText("Chen Wei released your lock");
  await expect(chen.getByRole("dialog")).toHaveCount(0);
  expect(await app.listLockHolders(policy)).toEqual(["chen"]);
});

test("an older tab does not restore a role that was removed", async ({ app, openPage }) => {
  await app.callApi("chen", "POST", "/accounts", { name: "dana", role: "admin", password: PASSWORD });
  const olderTab = await openPage("chen", "/accounts/dana");
  const newerTab = await openPage("chen", "/accounts/dana");
  await newerTab.getByLabel("Role").selectOption("agent");
  await clickAndWaitForReload(newerTab, "Save");

  await olderTab.getByLabel("Full name").fill("Dana Ruiz");
  const [request] = await Promise.all([olderTab.waitForRequest(/api.*dana/), getButton(olderTab, "Save").click()]);
  expect(request.postDataJSON()).toEqual({ full_name: "Dana Ruiz", base_version: 1 });
  await expect(olderTab.locator("output.tone-error")).toContainText("This account was changed after you opened it");

  await reloadPage(olderTab);
  await olderTab.getByLabel("Full name").fill("Dana Ruiz");
  await clickAndWaitForReload(olderTab, "Save");
  expect(await app.callApi("chen", "GET", "/accounts/dana")).toMatchObject({ full_name: "Dana Ruiz", role: "agent" });
});

test("an open board closes when its supervisor is demoted", async ({ app, openPage }) => {
  const ada = await openPage("ada", "/board");
  await expect(ada.getByText("Live", { exact: true })).toBeVisible();
  try {
    await app.callApi("chen", "PATCH", "/accounts/ada", { role: "agent" });
    await expect(ada.locator("main")).toContainText("This needs the role");
  } finally {
    await app.callApi("chen", "PATCH", "/accounts/ada", { role: "supervisor" });
  }
});

test("an open board is hidden when its session ends", async ({ openPage }) => {
  const ada = await openPage("ada", "/board");
  await expect(ada.getByText("Live", { exact: true })).toBeVisible();
  await ada.request.post("/sign-out");
  await expect(ada.getByRole("alert")).toContainText("Your sign-in has ended");
  await expect(ada.locator(".board")).toBeHidden();
});

test("signing out while PostgreSQL is down clears the cookie and every tab's storage", async ({
  app,
  openPage,
  policy,
}) => {
  const sam = await openPage("sam", policy);
  const otherTab = await sam.context().newPage();
  await loadPage(otherTab, policy);
  await getField(await startEditing(sam, "Coverage"), "plan").fill("Term 25");
  await getField(await startEditing(otherTab, "Basic info"), "owner.address").fill("9 Harbor Road");
  const restorePostgres = app.blockPostgresConnections();
  try {
    await sam.locator("nav summary").click();
    await getButton(sam, "Sign out").click();
    await expect(sam.getByText("You have signed out")).toBeVisible();
    expect((await sam.context().cookies()).map(({ name }) => name)).not.toContain("policydesk");
    for (const tab of [sam, otherTab]) await expect.poll(() => tab.evaluate(() => sessionStorage.length)).toBe(0);
  } finally {
    restorePostgres();
  }
  const endReasonsQuery = `select string_agg(distinct end_reason, ',') from locks where policy = upper('${getPolicyNumber(policy)}')`;
  await expect.poll(() => app.runSql(endReasonsQuery)).toBe("signed_out");
  await expect(() => Promise.all([app.callApi("sam", "GET", "/me"), app.callApi("lina", "GET", "/me")])).toPass();
});

test("the audit trail links to one person, and exports with the filter that is shown", async ({ openPage, policy }) => {
  const ada = await openPage("ada", `/audit?policy=${getPolicyNumber(policy)}`);
  await ada.getByRole("link", { name: "Sam Okafor (sam)" }).click();
  await expect(ada.getByLabel("Person")).toHaveValue("Sam Okafor (sam)");
  await expect(ada.locator("tbody tr")).toHaveCount(1);

  await ada.getByLabel("Person").fill("lina");
  const [request] = await Promise.all([ada.waitForRequest(/exports/), getButton(ada, "Export").click()]);
  expect(request.postDataJSON().audit).toMatchObject({ policy: getPolicyNumber(policy), person: "lina" });
});
