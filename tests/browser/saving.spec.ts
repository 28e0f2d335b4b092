// What the agent confirmed is what is stored, whatever network failure occurs between two presses of Save.

import type { Locator, Page } from "@playwright/test";
import {
  expect,
  expectEditing,
  getButton,
  getCard,
  getField,
  loadPage,
  reloadPage,
  saveSection,
  startEditing,
  test,
} from "./fixtures.ts";

/** Lets the next save commit, and drops its response. Later requests fail until the returned function is called. */
async function loseSaveResponse(page: Page): Promise<() => Promise<void>> {
  await page.route("**/{endorsements,withdrawal}", (route) => route.abort());
  await page.route("**/endorsements", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  return () => page.unrouteAll();
}

async function saveTypo(coverage: Locator, disconnect: () => Promise<unknown>): Promise<void> {
  await getField(coverage, "sum_insured").fill("3000000");
  await getField(coverage, "reason").fill("New mortgage");
  await getField(coverage, "effective_on").fill("2025-03-01");
  await disconnect();
  await getButton(coverage, "Save").click();
  await expect(coverage).toContainText("the save will be sent again");
}

test("a save that never reached the server is replaced by the corrected one", async ({ app, openPage, policy }) => {
  const sam = await openPage("sam", policy);
  const coverage = await startEditing(sam, "Coverage");
  await saveTypo(coverage, () => sam.context().setOffline(true));
  await getField(coverage, "sum_insured").fill("300000");
  await getButton(coverage, "Save").click();
  await sam.context().setOffline(false);

  await expect(coverage.locator("form")).toHaveCount(0);
  expect((await app.callApi("sam", "GET", `${policy}/endorsements`)).endorsements).toMatchObject([
    { reason: "New mortgage", effective_on: "2025-03-01", differences: [{ after: "300000.00" }] },
  ]);
});

test("a save is not sent again once the form has been corrected", async ({ app, openPage, policy }) => {
  const sam = await openPage("sam", policy);
  const coverage = await startEditing(sam, "Coverage");
  await saveTypo(coverage, () => sam.context().setOffline(true));
  await getField(coverage, "sum_insured").fill("300000");
  await expect(coverage).toContainText("won’t be sent again");
  await sam.context().setOffline(false);

  await expect(coverage).toContainText("Your last Save did not go through");
  expect((await app.callApi("sam", "GET", policy)).endorsements).toBe(0);
});

test("a correction of a save that had committed stays ready to save", async ({ app, openPage, policy }) => {
  const sam = await openPage("sam", policy);
  const coverage = await startEditing(sam, "Coverage");
  const reconnect = await loseSaveResponse(sam);
  await saveTypo(coverage, async () => {});
  await getField(coverage, "sum_insured").fill("300000");
  await getButton(coverage, "Save").click();
  await reconnect();

  await expect(coverage).toContainText("Your earlier Save went through as endorsement no. 1");
  await expectEditing(coverage);
  await expect(getField(coverage, "reason")).toHaveValue("New mortgage");
  expect((await app.callApi("sam", "GET", policy)).endorsements).toBe(1);
  await saveSection(coverage);
  expect(await app.callApi("sam", "GET", `${policy}/endorsements/2`)).toMatchObject({
    reason: "New mortgage",
    effective_on: "2025-03-01",
    differences: [{ before: "3000000.00", after: "300000.00" }],
  });
});

test("a correction of only the date is reported as not stored", async ({ openPage, policy }) => {
  const sam = await openPage("sam", policy);
  const coverage = await startEditing(sam, "Coverage");
  const reconnect = await loseSaveResponse(sam);
  await saveTypo(coverage, async () => {});
  await getField(coverage, "effective_on").fill("2025-04-01");
  await reconnect();

  await expect(coverage).toContainText("Your later change to the reason, the date or who asked was not stored");
});

test("a correction does not conflict with the agent's own earlier save", async ({ app, openPage, policy }) => {
  const sam = await openPage("sam", policy);
  const coverage = await startEditing(sam, "Coverage");
  const reconnect = await loseSaveResponse(sam);
  await saveTypo(coverage, async () => {});
  await getField(coverage, "sum_insured").fill("300000");
  const { version, data } = (await app.callApi("lina", "GET", policy)).sections.coverage;
  data.items[0].plan = "Term 25";
  await app.callApi("lina", "POST", `${policy}/endorsements`, {
    changes: { coverage: { base_version: version, data } },
  });
  await reconnect();

  await expect(coverage.locator(".merge li")).toHaveText([/Term 20 → Term 25/]);
  await expect(getButton(coverage, "Save")).toBeEnabled();
});

test("a save whose response was lost shows as saved after a reload", async ({ app, openPage, policy }) => {
  const sam = await openPage("sam", policy);
  const coverage = await startEditing(sam, "Coverage");
  const reconnect = await loseSaveResponse(sam);
  await saveTypo(coverage, async () => {});
  await reloadPage(sam);
  await reconnect();

  await expect(coverage).toContainText("Your earlier Save went through as endorsement no. 1");
  await expect(coverage.locator("form")).toHaveCount(0);
  await expect.poll(async () => (await app.callApi("sam", "GET", `${policy}/drafts`)).drafts).toEqual({});
});

test("a save shows as saved after leaving the page during it", async ({ app, openPage, policy }) => {
  const sam = await openPage("sam", policy);
  const coverage = await startEditing(sam, "Coverage");
  await sam.route("**/endorsements", (route) => route.fetch());
  await sam.evaluate("window.setTimeout = () => 0");
  await getField(coverage, "plan").fill("Term 25");
  await getButton(coverage, "Save").click();
  await expect.poll(async () => (await app.callApi("sam", "GET", policy)).endorsements).toBe(1);
  await expect(coverage).toContainText("Saving…");
  await loadPage(sam, "/policies");
  await loadPage(sam, policy);

  await expect(coverage).toContainText("Your earlier Save went through");
  await expect(coverage.locator("form")).toHaveCount(0);
  await expect.poll(async () => (await app.callApi("sam", "GET", `${policy}/drafts`)).drafts).toEqual({});
});

for (const planName of ["Term 25", "Term 20"]) {
  test(`a form with the plan ${planName} closes once a second tab has saved the section`, async ({
    openPage,
    policy,
  }) => {
    const sam = await openPage("sam", policy);
    const firstSection = await startEditing(sam, "Coverage");
    if (planName !== "Term 20") {
      await getField(firstSection, "plan").fill(planName);
      await expect(firstSection).toContainText("Draft kept");
    }
    const tab = await sam.context().newPage();
    await loadPage(tab, policy);
    const secondSection = getCard(tab, "Coverage");
    await getButton(secondSection, "Continue here").click();
    await expectEditing(secondSection);
    await getField(secondSection, "plan").fill("Term 30");
    await saveSection(secondSection);

    await expect(firstSection.locator("form")).toHaveCount(0);
    await expect(firstSection).toContainText("Term 30");
    await expect(firstSection).not.toContainText("Not saved");
  });
}

test("a consent is recorded only for the change that it was ticked for", async ({ app, openPage }) => {
  const policy = await app.createPolicy((policy) => {
    Object.assign(policy, { jurisdiction: "CN", currency: "CNY" });
    Object.assign(policy.beneficiaries.entries[1], { irrevocable: true });
  });
  const sam = await openPage("sam", policy);
  await getButton(sam, "Edit together…").click();
  await getButton(sam.getByRole("dialog"), "Edit").click();
  const section = getCard(sam, "Beneficiaries");
  const consents = sam.getByLabel("has consented");
  const consentToShares = async (firstShare: string, secondShare: string) => {
    await getField(section, "share").fill(firstShare);
    await getField(section, "share", 1).fill(secondShare);
    await expect(consents).toHaveCount(2);
    for (const consent of await consents.all()) {
      await expect(consent).not.toBeChecked();
      await consent.check();
    }
  };
  await consentToShares("61", "39");
  await consentToShares("99", "1");

  await getField(section, "share").fill("60%");
  await getField(section, "share", 1).fill("40%");
  await getField(getCard(sam, "Basic info"), "owner.address").fill("4 Mill Court");
  await getButton(section, "Save 3 sections").click();
  await expect(sam.locator(".policy > div form")).toHaveCount(0);
  expect(await app.callApi("sam", "GET", `${policy}/endorsements/1`)).toMatchObject({ insured_consent: false });
});

test("consents are still ticked after a reload, and are saved", async ({ app, openPage }) => {
  const policy = await app.createPolicy((policy) => {
    Object.assign(policy, { jurisdiction: "CN", currency: "CNY" });
    Object.assign(policy.beneficiaries.entries[1], { irrevocable: true });
  });
  const sam = await openPage("sam", policy);
  const section = await startEditing(sam, "Beneficiaries");
  await getField(section, "share").fill("70");
  await getField(section, "share", 1).fill("30");
  const beneficiaryConsent = section.getByLabel("Theo Lin has consented");
  const insuredConsent = section.getByLabel("The insured, or their guardian, has consented");
  await beneficiaryConsent.check();
  await insuredConsent.check();

  await reloadPage(sam);
  await expectEditing(section);
  await expect(beneficiaryConsent).toBeChecked();
  await expect(insuredConsent).toBeChecked();
  await saveSection(section);
  expect(await app.callApi("sam", "GET", `${policy}/endorsements/1`)).toMatchObject({
    insured_consent: true,
    consenting_names: ["Theo Lin"],
  });
});

test("beneficiaries share the sum in the coverage form that is saved with them", async ({ openPage, policy }) => {
  const sam = await openPage("sam", policy);
  await getButton(sam, "Edit together…").click();
  await getButton(sam.getByRole("dialog"), "Edit").click();
  await getField(getCard(sam, "Coverage"), "sum_insured").fill("500000");

  await expect(getCard(sam, "Beneficiaries").locator("output")).toHaveText(["$300,000.00", "$200,000.00"]);
});

test("a new frequency with the same premium is confirmed first", async ({ app, openPage, policy }) => {
  const sam = await openPage("sam", policy);
  const coverage = await startEditing(sam, "Coverage");
  await getField(coverage, "frequency").selectOption("monthly");
  await expect(coverage).toContainText("Premium $640.00 a year → $640.00 a month (+$7,040.00 annualized)");
  await getButton(coverage, "Save").click();
  await expect(sam.getByRole("dialog")).toContainText("The frequency changes but a premium doesn’t");
  await getButton(sam, "Keep editing").click();
  expect((await app.callApi("sam", "GET", policy)).endorsements).toBe(0);

  await getField(coverage, "premium").fill("55");
  await saveSection(coverage);
});

test("a new frequency is confirmed first if only a rider keeps its premium", async ({ app, openPage }) => {
  const policy = await app.createPolicy(({ coverage }) => {
    const rider = { role: "rider", kind: "critical_illness", plan: "Care Plus", sum_insured: "100000", premium: "420" };
    coverage.items.push({ ...coverage.items[0], ...rider });
  });
  const sam = await openPage("sam", policy);
  const coverage = await startEditing(sam, "Coverage");
  await getField(coverage, "frequency").selectOption("monthly");
  await getField(coverage, "premium").fill("55");
  await getButton(coverage, "Save").click();
  await expect(sam.getByRole("dialog")).toContainText(
    "The frequency changes but a premium doesn’t: $1,060.00 a year becomes $475.00 a month.",
  );
  expect((await app.callApi("sam", "GET", policy)).endorsements).toBe(0);

  await getButton(sam, "Yes, save").click();
  await expect(coverage.locator("form")).toHaveCount(0);
  expect((await app.callApi("sam", "GET", policy)).sections.coverage.data).toMatchObject({
    frequency: "monthly",
    items: [{ premium: "55.00" }, { premium: "420.00" }],
  });
});

// These two zones never have the same date, so one of them differs from UTC's.
for (const timezoneId of ["Pacific/Kiritimati", "Pacific/Pago_Pago"]) {
  test(`a policy with no time zone is endorsed on the date in ${timezoneId}`, async ({ app, openPage }) => {
    const policy = await app.createPolicy((policy) => Object.assign(policy, { jurisdiction: "other" }));
    const coverage = await startEditing(await openPage("sam", policy, { timezoneId }), "Coverage");
    await getField(coverage, "plan").fill("Term 25");
    await saveSection(coverage);

    const { at, effective_on } = await app.callApi("sam", "GET", `${policy}/endorsements/1`);
    expect(effective_on).toBe(new Date(at).toLocaleDateString("en-CA", { timeZone: timezoneId }));
  });
}

test("a new policy follows its header, and is created only once its summary is confirmed", async ({
  app,
  openPage,
}) => {
  const sam = await openPage("sam", "/new-policy");
  const form = sam.locator("#new-policy");
  const number = `CN-${Date.now()}`;
  await getField(form, "number").fill(number);
  await getField(form, "jurisdiction").selectOption("CN");
  await getField(form, "issued_on").fill("2072-01-09");
  await getField(form, "owner.name").fill("王芳");
  await getField(form, "designation").selectOption("legal_heirs");
  const coverage = getCard(sam, "Coverage");
  await getField(coverage, "plan").fill("安心定寿");
  await getField(coverage, "kind").selectOption("term_life");
  await getField(coverage, "sum_insured").fill("50万");
  await getField(coverage, "premium").fill("1200");
  await expect(getField(coverage, "starts_on")).toHaveValue("2072-01-09");
  await sam.keyboard.press("Enter");

  const summary = sam.getByRole("dialog");
  await expect(summary).toContainText("¥500,000.00 (CNY)");
  await expect(summary).toContainText("The issue date is in the future");
  await sam.keyboard.press("Enter");
  await getButton(summary, "Keep editing").click();
  await expect(app.callApi("sam", "GET", `/policies/${number}`)).rejects.toThrow("not_found");

  await getField(form, "issued_on").fill("2026-01-09");
  await sam.keyboard.press("Enter");
  await getButton(summary, "Create policy").click();
  await sam.waitForURL(`/policies/${number}`);
  expect(await app.callApi("sam", "GET", `/policies/${number}`)).toMatchObject({
    currency: "CNY",
    sections: { coverage: { data: { items: [{ starts_on: "2026-01-09" }] } } },
  });
});
