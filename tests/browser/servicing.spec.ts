// Common servicing tasks, from start to finish.

import {
  expect,
  expectEditing,
  getButton,
  getCard,
  getField,
  getPolicyNumber,
  reloadPage,
  saveSection,
  startEditing,
  test,
} from "./fixtures.ts";
import type { Policy } from "./test-app.ts";

const CURRENT_YEAR = new Date().getFullYear();

/** Returns a function that makes a policy Chinese, on a child of about eleven, for `sumInsured`. */
function buildChildPolicySetup(sumInsured: string): (policy: Policy) => void {
  return (policy) => {
    Object.assign(policy, { jurisdiction: "CN", currency: "CNY" });
    Object.assign(policy.basic, { owner_relation: "parent" }).insured.born_on = `${CURRENT_YEAR - 12}-06-15`;
    policy.coverage.items[0].sum_insured = sumInsured;
  };
}

test("a change of address, found by phone number, with the keyboard alone", async ({ app, openPage }) => {
  const policy = await app.createPolicy(({ basic }) => Object.assign(basic.owner, { phone: "+16085550177" }));
  const sam = await openPage("sam", "/drafts");
  await expect(async () => {
    await sam.keyboard.press("/");
    await expect(sam.getByRole("searchbox")).toBeFocused({ timeout: 200 });
  }).toPass();
  await sam.keyboard.type("(608) 555-0177\n");
  await sam.waitForURL(policy);

  const basic = getCard(sam, "Basic info");
  await expect(getButton(basic, "Edit")).toBeEnabled();
  const pressTabUntilFocused = async (selector: string) => {
    for (let pressCount = 0; !(await sam.locator(`${selector}:focus`).count()); pressCount++) {
      expect(pressCount).toBeLessThan(30);
      await sam.keyboard.press("Tab");
    }
  };
  await pressTabUntilFocused("section header button");
  await sam.keyboard.press("Enter");
  await expect(getField(basic, "owner.name")).toBeFocused();
  await pressTabUntilFocused("[name='owner.address']");
  await sam.keyboard.type("7 Mill Court, Madison WI");
  await expect(basic.getByRole("group", { name: "What will change" })).toContainText(
    "Owner · Address 12 Juniper Lane, Portland OR → 7 Mill Court, Madison WI",
  );
  await sam.keyboard.press("Control+s");

  await expect(getCard(sam, "History")).toContainText("7 Mill Court, Madison WI");
  await expect(getButton(basic, "Edit")).toBeFocused();
});

test("a divorce: three children in equal shares, and a contingent parent", async ({ app, openPage }) => {
  const policy = await app.createPolicy((policy) => Object.assign(policy, { jurisdiction: "CN", currency: "CNY" }));
  const sam = await openPage("sam", policy);
  const section = await startEditing(sam, "Beneficiaries");
  await getButton(section, "Remove").first().click();
  for (const [row, [addButtonName, name, relation]] of [
    ["+ Primary", "林小雨", "child"],
    ["+ Primary", "林小川", "child"],
    ["+ Contingent", "林建国", "parent"],
  ].entries()) {
    await getButton(section, addButtonName).click();
    await expect(getField(section, "name", row + 1)).toBeFocused();
    await sam.keyboard.insertText(name);
    await getField(section, "relation", row + 1).selectOption(relation);
  }
  for (const row of [0, 1, 2]) await getField(section, "share", row).fill("33.33");
  await expect(section).toContainText("0.01% unallocated");
  await getButton(section, "Split equally").click();
  await section.getByLabel("Reason").fill("Divorce");
  await section.getByLabel("Effective date").fill("3 May 2025");
  await expect(section.getByRole("group", { name: "What will change" })).toContainText(
    /Removed Nora Lindqvist.*Added 林小雨 Child · 1\/3 · Primary.*Added 林建国 Parent · 100% · Contingent/,
  );

  // The reason and the date are part of the draft.
  await reloadPage(sam);
  await expect(section.getByLabel("Reason")).toHaveValue("Divorce");
  await getButton(section, "Save").click();
  const consent = section.getByLabel("The insured, or their guardian, has consented");
  await expect(consent).toBeFocused();
  await expect(consent).toHaveAccessibleDescription(/the insured must consent/);
  await consent.check();
  await saveSection(section);
  await expect(section.locator("tbody tr")).toHaveText([
    /Theo Lin.*1\/3¥83,333\.34/,
    /林小雨.*1\/3¥83,333\.33/,
    /林小川.*1\/3¥83,333\.33/,
    /林建国.*Contingent.*100%¥250,000\.00/,
  ]);

  await sam.getByRole("link", { name: "View as of…" }).click();
  for (const [date, name] of [
    ["2 May 2025", "Nora Lindqvist"],
    ["2025年5月3日", "Theo Lin"],
  ]) {
    await sam.getByLabel("As of").fill(date);
    await getButton(sam, "View").click();
    await expect(getCard(sam, "Beneficiaries").locator("tbody tr").first()).toContainText(name);
  }
});

test("a wrong birth date, fixed together with the cover", async ({ app, openPage }) => {
  const sam = await openPage("sam", await app.createPolicy(buildChildPolicySetup("50万")));
  const basic = await startEditing(sam, "Basic info");
  const coverage = getCard(sam, "Coverage");
  const bornOn = getField(basic, "insured.born_on");
  await bornOn.fill(`${CURRENT_YEAR - 9}/6/15`);
  await expect(bornOn).toHaveAccessibleDescription(/at most ¥200,000\.00\. This policy’s total is ¥500,000\.00/);

  await getButton(sam, "Edit together…").click();
  await sam.getByRole("dialog").getByLabel("Beneficiaries").uncheck();
  await getButton(sam.getByRole("dialog"), "Edit").click();
  await getField(coverage, "sum_insured").fill("20万");
  await getField(coverage, "premium").fill("260");
  await expect(bornOn).toHaveAccessibleDescription("");
  await expect(sam.getByRole("group", { name: "What will change" })).toContainText(
    /a year \(−¥380\.00 annualized\).*Insured · Born.*500,000\.00 → 200,000\.00/,
  );
  await getButton(basic, "Save 2 sections").click();
  await expect(getCard(sam, "History").locator("ol > li")).toHaveText([/No\. 1 Basic info, Coverage/]);
});

test("a death, reported while the beneficiaries are being edited", async ({ openPage, policy }) => {
  const lina = await openPage("lina", policy);
  const ada = await openPage("ada", policy);
  const section = await startEditing(lina, "Beneficiaries");
  await getField(section, "name").fill("A new friend");

  await getButton(ada, "Change status…").click();
  await ada.getByRole("combobox", { name: "Status" }).selectOption("claim_pending");
  await ada.getByLabel("Reason").fill("Death reported by the hospital");
  await ada.keyboard.press("Enter");
  await expect(getButton(ada, "Change status…")).toBeFocused();

  await expect(section.getByRole("alert")).toContainText("“Claim pending”, so only contact details may change");
  await expect(getButton(section, "Save")).toBeDisabled();
  await expect(getField(section, "name")).toHaveValue("A new friend");
  await expect(getCard(lina, "History")).toContainText("Death reported by the hospital");
  await expect(getButton(getCard(lina, "Coverage"), "Edit")).toHaveCount(0);

  const basic = await startEditing(lina, "Basic info");
  await getField(basic, "owner.name").fill("Somebody Else");
  await expect(getField(basic, "owner.name")).toHaveAccessibleDescription(/only contact details/);
  await getField(basic, "owner.name").fill("Nora Lindqvist");
  await getField(basic, "owner.phone").fill("+1 503 555 0100");
  await saveSection(basic);
});

test("a colleague's correction shows in an open form, and a stale premium needs confirming", async ({
  app,
  openPage,
}) => {
  const policy = await app.createPolicy(buildChildPolicySetup("20万"));
  const sam = await openPage("sam", policy);
  const lina = await openPage("lina", policy);
  const coverage = await startEditing(lina, "Coverage");
  await getField(coverage, "sum_insured").fill("500k");
  await getField(coverage, "premium").fill("1,500");

  const basic = await startEditing(sam, "Basic info");
  await getField(basic, "insured.born_on").fill(`${CURRENT_YEAR - 9}-06-15`);
  await saveSection(basic);
  await expect(coverage).toContainText("is at most ¥200,000.00");

  // The draft stores the version of the basic info that the page showed.
  await reloadPage(lina);
  await expectEditing(coverage);
  await getField(coverage, "sum_insured").fill("150,000");
  await getButton(coverage, "Save").click();
  await expect(coverage.getByRole("alert")).toContainText(
    `Born 15 Jun ${CURRENT_YEAR - 12} → 15 Jun ${CURRENT_YEAR - 9}`,
  );
  await getButton(coverage, "The premium is right: save").click();
  await expect(getCard(sam, "Coverage")).toContainText("¥1,500.00");
});

test("a mistake is reversed, and the supervisor finds both in the audit trail", async ({ openPage, policy }) => {
  const sam = await openPage("sam", policy);
  const coverage = await startEditing(sam, "Coverage");
  await getField(coverage, "premium").fill("6,400");
  await saveSection(coverage);
  await sam.getByRole("link", { name: "No. 1" }).click();
  const dialog = sam.getByRole("dialog");
  await getButton(sam, "Reverse…").click();
  await expect(dialog).toContainText(/−\$5,760\.00.*6,400\.00 → 640\.00/);
  await getButton(dialog, "Reverse").click();
  await expect(dialog.getByLabel("Reason")).toHaveAccessibleDescription("This is required.");
  await dialog.getByLabel("Reason").fill("Slipped a zero");
  await sam.keyboard.press("Enter");
  await expect(getCard(sam, "History")).toContainText(/No\. 2.*Reverses no\. 1.*Slipped a zero.*No\. 1/);

  // This zone is UTC+14. The filter reads dates in the viewer's time zone.
  const timeZone = "Pacific/Kiritimati";
  const ada = await openPage("ada", "/audit", { timezoneId: timeZone });
  await expect(ada.locator("[name=zone]")).toHaveValue(timeZone);
  await ada.getByLabel("Policy number").fill(getPolicyNumber(policy));
  await ada.getByLabel("Kind").selectOption("save");
  await ada.getByLabel("From").fill("last week");
  await getButton(ada, "Filter").click();
  await expect(ada.getByLabel("From")).toHaveAccessibleDescription(/Enter a real date/);
  await expect(ada.locator("[name=zone]")).toHaveValue(timeZone);
  await ada.getByLabel("From").fill(new Date(Date.now() - 120_000).toLocaleDateString("sv", { timeZone }));
  await ada.keyboard.press("Enter");
  await expect(ada.locator("tbody tr")).toHaveText([/\d\dSam Okafor.*No\. 2.*Slipped a zero/, /No\. 1 Coverage/]);
});
