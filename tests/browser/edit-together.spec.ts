// Sections that are edited together stay together, but one that is taken does not block the rest.

import type { Page } from "@playwright/test";
import { forceRelease, getLockId } from "./concurrent-changes.ts";
import {
  expect,
  expectAccessible,
  getButton,
  getCard,
  getField,
  getPolicyNumber,
  loadPage,
  saveSection,
  startEditing,
  test,
} from "./fixtures.ts";

async function editBasicWithCoverage(page: Page): Promise<void> {
  await getButton(page, "Edit together…").click();
  await page.getByRole("dialog").getByLabel("Beneficiaries").uncheck();
  await getButton(page.getByRole("dialog"), "Edit").click();
}

test("a held section still saves when another that it is edited with is taken", async ({ app, openPage, policy }) => {
  const sam = await openPage("sam", policy);
  const coverage = await startEditing(sam, "Coverage");
  await getField(coverage, "plan").fill("Term 25");
  await forceRelease(app, policy, await getLockId(app, policy, "coverage"));
  await app.callApi("lina", "POST", `${policy}/locks`, { sections: ["coverage"] });
  await expect(coverage).toContainText("Li Na has been editing");

  const basic = await startEditing(sam, "Basic info");
  await getField(basic, "owner.occupation").fill("Nurse");
  await editBasicWithCoverage(sam);
  await expect(coverage.getByRole("alert")).toContainText("Li Na holds Coverage");
  await expect(basic).toContainText("This save won’t include Coverage");
  await saveSection(basic);
  expect(await app.callApi("sam", "GET", `${policy}/endorsements/1`)).toMatchObject({ sections: ["basic"] });
  await expect(getField(coverage, "plan")).toHaveValue("Term 25");
});

test("My drafts summarizes and discards drafts, and resumes a group as one save", async ({ app, openPage, policy }) => {
  const firstComputer = await openPage("ada", policy);
  await editBasicWithCoverage(firstComputer);
  await getField(getCard(firstComputer, "Basic info"), "owner.occupation").fill("Nurse");
  await getField(getCard(firstComputer, "Coverage"), "premium").fill("700");
  await getField(await startEditing(firstComputer, "Beneficiaries"), "designation").selectOption("estate");
  await expect(firstComputer.getByText("Draft kept")).toHaveCount(3);
  await firstComputer.close();

  const ada = await openPage("ada", "/drafts");
  const rows = ada.locator("tbody tr", { hasText: getPolicyNumber(policy) });
  await expect(rows.filter({ hasText: "Together with Basic info" })).toContainText("640.00 → 700.00");
  await expectAccessible(ada, "My drafts");
  await getButton(rows.filter({ hasText: "Beneficiaries" }), "Discard…").click();
  await Promise.all([ada.waitForEvent("load"), getButton(ada.getByRole("dialog"), "Discard").click()]);
  await expect(rows).toHaveCount(2);

  await expect.poll(() => app.listLockHolders(policy)).toEqual([]);
  await loadPage(ada, policy);
  await getButton(getCard(ada, "Coverage"), "Edit again").click();
  await getButton(getCard(ada, "Basic info"), "Save 2 sections").click();
  await expect(ada.locator(".policy > div form")).toHaveCount(0);
  expect(await app.callApi("ada", "GET", `${policy}/endorsements/1`)).toMatchObject({
    sections: ["basic", "coverage"],
  });
});
