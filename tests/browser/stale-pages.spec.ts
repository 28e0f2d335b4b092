// The new policy form, the reversal dialog and the policy list, after a lost response or another change.

import type { Page } from "@playwright/test";
import {
  clickAndWaitForReload,
  expect,
  getButton,
  getCard,
  getField,
  getPolicyNumber,
  loadPage,
  reloadPage,
  test,
} from "./fixtures.ts";

async function confirmNewPolicy(page: Page): Promise<void> {
  await getButton(page, "Create policy").click();
  await getButton(page.getByRole("dialog"), "Create policy").click();
}

async function createPolicyAndLoseResponse(page: Page): Promise<void> {
  await page.route("**/api/v1/policies", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await confirmNewPolicy(page);
  await expect(page.locator("#new-policy > .alert")).toContainText("may or may not have been created");
}

test("a new policy is created once after a lost response", async ({ app, openPage, policy }) => {
  const sam = await openPage("sam", "/new-policy");
  const form = sam.locator("#new-policy");
  const alert = form.locator("> .alert");
  await getField(form, "number").fill(getPolicyNumber(policy));
  await getField(form, "owner.name").fill("Priya Raman");
  await getField(form, "designation").selectOption("estate");
  const coverage = getCard(sam, "Coverage");
  await getField(coverage, "plan").fill("Term 20");
  await getField(coverage, "kind").selectOption("term_life");
  await getField(coverage, "sum_insured").fill("250k");
  await getField(coverage, "premium").fill("400");
  await confirmNewPolicy(sam);
  await expect(alert).toHaveText("Another policy has this number.");

  const firstNumber = `A-${Date.now()}`;
  const secondNumber = `B-${Date.now()}`;
  await getField(form, "number").fill(firstNumber);
  await createPolicyAndLoseResponse(sam);
  await getField(form, "number").fill(secondNumber);
  await confirmNewPolicy(sam);
  await expect(alert.getByRole("link")).toHaveAttribute("href", `/policies/${firstNumber}`);
  await expect(app.callApi("sam", "GET", `/policies/${secondNumber}`)).rejects.toThrow("not_found");

  await createPolicyAndLoseResponse(sam);
  await reloadPage(sam);
  await confirmNewPolicy(sam);
  await sam.waitForURL(`/policies/${secondNumber}`);
});

test("a stale reversal dialog updates its preview, or closes", async ({ app, openPage, policy }) => {
  const saveBaseItem = async (fields: Record<string, string>) => {
    const { version, data } = (await app.callApi("lina", "GET", policy)).sections.coverage;
    Object.assign(data.items[0], fields);
    const changes = { coverage: { base_version: version, data } };
    await app.callApi("lina", "POST", `${policy}/endorsements`, { changes });
  };
  await saveBaseItem({ premium: "6400" });
  const sam = await openPage("sam", `${policy}/endorsements/1`);
  const dialog = sam.getByRole("dialog");
  await getButton(sam, "Reverse…").click();
  await dialog.getByLabel("Reason").fill("Slipped a zero");
  await saveBaseItem({ plan: "Term 25" });
  await getButton(dialog, "Reverse").click();
  await expect(dialog).toContainText(/Term 25.*confirm again/);
  await expect(dialog.getByLabel("Reason")).toHaveValue("Slipped a zero");
  await clickAndWaitForReload(sam, "Reverse");
  await expect(getCard(sam, "History")).toContainText(/No\. 3.*Slipped a zero.*No\. 1.*Reversed by no\. 3/);

  await loadPage(sam, `${policy}/endorsements/2`);
  await getButton(sam, "Reverse…").click();
  await dialog.getByLabel("Reason").fill("Wrong plan");
  await app.callApi("lina", "POST", `${policy}/endorsements/2/reversal`, { reason: "Wrong plan" });
  await getButton(dialog, "Reverse").click();
  await expect(sam.getByText("Its changes have already been undone.")).toBeVisible();
  await expect(dialog).toHaveCount(0);
  await expect(getButton(sam, "Reverse…")).toHaveCount(0);
});

test("a search survives a change of language, but not a new visit", async ({ openPage, policy }) => {
  const number = getPolicyNumber(policy);
  const sam = await openPage("sam", "/policies");
  await sam.getByRole("searchbox").fill(number);
  await expect(sam.getByRole("status").last()).toHaveText("1 found");
  await clickAndWaitForReload(sam, "中文");
  await expect(sam.getByRole("searchbox")).toHaveValue(number);
  await expect(sam.getByRole("status").last()).toHaveText("找到 1 条");

  await loadPage(sam, "/drafts");
  await loadPage(sam, "/policies");
  await expect(sam.getByRole("searchbox")).toHaveValue("");
});
