// A tab that was open on the release reloads onto this build, with the database in tests/format-1/.

import { join } from "node:path";
import type { Page } from "@playwright/test";
import credentials from "../format-1/credentials.json" with { type: "json" };
import storage from "../format-1/session-storage.json" with { type: "json" };
import { createDatabase } from "./database.ts";
import { expect, expectEditing, getButton, getCard, getField, loadPage, saveSection, test } from "./fixtures.ts";
import type { Server, TestApp } from "./test-app.ts";

const POLICY = "/policies/CN-2021-000007";

function startUpgradedServer(app: TestApp): Promise<Server> {
  const database = createDatabase(app, join(import.meta.dirname, "../format-1/database.sql"));
  return app.startServer(["--database-url", database.url]);
}

/** Opens `path` as a reload would, with the recorded `sessionStorage`. */
async function reloadWithRecordedStorage(page: Page, path: string): Promise<void> {
  await page.evaluate((entries) => {
    for (const [key, value] of Object.entries(entries)) {
      // This entry starts with the time of the unload, and expires within seconds. A later time never does.
      const stored = key.endsWith(":left") ? JSON.stringify([Date.now() + 60_000, JSON.parse(value)[1]]) : value;
      sessionStorage.setItem(key, stored);
    }
  }, storage);
  await loadPage(page, path);
}

test("a released page's draft reloads with its conflicts and consents, and saves", async ({ app, openPage }) => {
  const server = await startUpgradedServer(app);
  const page = await openPage("sam", "/drafts", { server });
  await reloadWithRecordedStorage(page, POLICY);

  const section = getCard(page, "Beneficiaries");
  await expectEditing(section);
  await expect(getField(section, "share", 0)).toHaveValue("60");
  await expect(section.locator(".merge tbody tr")).toHaveText([/王小雨.*75%.*60%/, /李德福.*25%.*40%/]);
  // The server's copy of the draft lacks these three.
  await expect(getField(section, "reason")).toHaveValue("Entered offline");
  await expect(section.getByLabel("王小雨 has consented")).toBeChecked();
  await expect(section.getByLabel("The insured, or their guardian, has consented")).toBeChecked();

  await getButton(section, "Keep mine").last().click();
  await expect(section.locator(".merge tbody tr")).toHaveCount(1);
  await getButton(section, "Keep mine").click();
  await saveSection(section);
  const headers = { authorization: `Bearer ${credentials.sam.token}` };
  const response = await fetch(`${server.url}/api/v1${POLICY}/endorsements?limit=1`, { headers });
  expect((await response.json()).endorsements[0]).toMatchObject({
    by: "sam",
    reason: "Entered offline",
    insured_consent: true,
    consenting_names: ["王小雨"],
    differences: [
      { row: "王小雨", field: "share", before: "3/4", after: "3/5" },
      { row: "李德福", field: "share", before: "1/4", after: "2/5" },
    ],
  });
});

test("a released page's new policy reloads with its input", async ({ app, openPage }) => {
  const page = await openPage("sam", "/drafts", { server: await startUpgradedServer(app) });
  await reloadWithRecordedStorage(page, "/new-policy");

  await expect(getField(page.locator("#new-policy"), "number")).toHaveValue("US-2027-000001");
  await expect(getField(page.locator("#new-policy"), "owner.name")).toHaveValue("Priya Raman");
});
