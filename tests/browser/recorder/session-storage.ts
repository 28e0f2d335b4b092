// Records the `sessionStorage` of a tab whose last input never reached the server.

import type { Page } from "@playwright/test";
import { expect, getButton, getField, startEditing } from "../fixtures.ts";
import type { Client } from "./client.ts";
import { CN_POLICY } from "./data.ts";
import { writeJson } from "./output.ts";
import { buildSave } from "./populate.ts";

/** `page` is Sam's, at `/new-policy`. Leaves a new policy, and a draft with two open conflicts and two consents. */
export async function recordSessionStorage(page: Page, client: Client): Promise<void> {
  await getField(page.locator("#new-policy"), "number").fill("US-2027-000001");
  await getField(page.locator("#new-policy"), "owner.name").fill("Priya Raman");

  await page.goto(CN_POLICY);
  const section = await startEditing(page, "Beneficiaries");
  await getField(section, "share", 0).fill("60");
  await getField(section, "share", 1).fill("40");
  await expect(section).toContainText("Draft kept");

  await saveConflictingChange(client);
  await getButton(section, "Edit again").click();
  await expect(section.locator(".merge tbody tr")).toHaveCount(2);
  await expect(section).toContainText("Draft kept");

  await page.context().setOffline(true);
  await section.getByLabel("王小雨 has consented").check();
  await section.getByLabel("The insured, or their guardian, has consented").check();
  await getField(section, "reason").fill("Entered offline");
  await expect.poll(() => page.evaluate(() => JSON.stringify(sessionStorage))).toContain("Entered offline");
  await page.evaluate(() => dispatchEvent(new PageTransitionEvent("pagehide")));
  writeJson("session-storage.json", await page.evaluate(() => ({ ...sessionStorage })));
  await page.close();
}

async function saveConflictingChange(client: Client): Promise<void> {
  const { locks } = await client.callApi("chen", "GET", `${CN_POLICY}/locks`);
  const lock = locks.find(({ section }: { section: string }) => section === "beneficiaries");
  await client.callApi("chen", "POST", `${CN_POLICY}/locks/${lock.id}/forced-release`, { reason: "客户在柜台" });
  const { beneficiaries } = (await client.callApi("lina", "GET", CN_POLICY)).sections;
  beneficiaries.data.entries[0].share = "75";
  beneficiaries.data.entries[1].share = "25";
  const change = { section: "beneficiaries", ...beneficiaries };
  await client.sendRequest(buildSave("lina", CN_POLICY, change, { insured_consent: true }));
}
