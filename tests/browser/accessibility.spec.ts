// Keyboards, IMEs, screen readers, small screens and printing.

import { expect, expectAccessible, getButton, getCard, getField, loadPage, startEditing, test } from "./fixtures.ts";

for (const [variant, options] of Object.entries({
  "in English, light and wide": {},
  "in Chinese, dark and 360 px wide": { locale: "zh-CN", colorScheme: "dark", viewport: { width: 360, height: 700 } },
} as const)) {
  test(`no page has a serious axe-core finding, or overflows, ${variant}`, async ({ app, openPage, policy }) => {
    test.slow();
    const { data } = (await app.callApi("sam", "GET", policy)).sections.coverage;
    data.items[0].premium = "700";
    await app.callApi("sam", "POST", `${policy}/endorsements`, { changes: { coverage: { base_version: 1, data } } });
    await app.callApi("ada", "POST", `${policy}/status`, { status: "grace", reason: "Unpaid" });
    await startEditing(await openPage("lina", policy), "Coverage");
    const page = await openPage("chen", policy, options);
    const parties = page.locator("section.card").nth(0);
    const beneficiaries = page.locator("section.card").nth(1);
    for (const section of [parties, beneficiaries]) await section.locator("header button").last().click();
    await getField(parties, "owner.phone").fill("call me");
    await getField(beneficiaries, "share").fill("10");
    await page.getByRole("searchbox").fill("nora");
    await expect(page.getByRole("search").getByRole("link").first()).toBeVisible();
    await expectAccessible(page, "the open policy");
    await page.keyboard.press("Escape");
    await page.locator(".toolbar button").first().click();
    await expectAccessible(page, "a dialog");

    const printPaths = ["/endorsements", "/endorsements/2", "/summary", "/summary?on=never", "/endorsements/1"];
    const pagePaths = ["/policies", "/drafts", "/board", "/insights", "/audit", "/new-policy", "/sign-in", "/nowhere"];
    pagePaths.push("/account", "/accounts", "/accounts/sam", "/transfers", "/api-reference");
    pagePaths.push("/work", "/backlog", "/settings/calendar");
    for (const path of [...pagePaths, ...printPaths.map((printPath) => policy + printPath)]) {
      await page.goto(path, { waitUntil: "networkidle" });
      await expectAccessible(page, path);
    }
    await page.locator(".toolbar button").first().click();
    await expect(page.getByRole("dialog")).toBeVisible();
    await expectAccessible(page, "a reversal");
  });
}

test("Esc cancels, asking first if there are changes, and the focus is never lost", async ({ openPage, policy }) => {
  const sam = await openPage("sam", policy);
  const coverage = await startEditing(sam, "Coverage");
  await expect(coverage.locator("[aria-live=polite]")).toHaveText("You are editing");
  await sam.keyboard.press("Escape");
  await expect(getButton(coverage, "Edit")).toBeFocused();

  await sam.keyboard.press("Enter");
  await getField(coverage, "premium").fill("1");
  await sam.keyboard.press("Escape");
  await expect(getButton(sam, "Keep editing")).toBeFocused();
  await sam.keyboard.press("Escape");
  await expect(getField(coverage, "premium")).toBeFocused();

  await sam.getByRole("heading", { level: 1 }).click();
  await sam.keyboard.press("Control+s");
  await expect(getCard(sam, "History")).toContainText("640.00 → 1.00");
});

test("an IME composition completes in every field, and its Esc cancels nothing", async ({ app, openPage, policy }) => {
  test.slow();
  const sam = await openPage("sam", policy);
  await getButton(sam, "Edit together…").click();
  await getButton(sam.getByRole("dialog"), "Edit").click();
  await getButton(sam, "Details").first().click();
  await getField(getCard(sam, "Coverage"), "premium").fill("1");
  const cdpSession = await sam.context().newCDPSession(sam);
  const setComposition = (text: string) =>
    cdpSession.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });

  const inputs = await sam.locator("input:not([type=checkbox], [type=hidden], [type=file]):visible").all();
  expect(inputs.length).toBeGreaterThan(28);
  for (const input of inputs.reverse()) {
    await input.fill("");
    await setComposition("w");
    await setComposition("wang'f");
    await cdpSession.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Escape", windowsVirtualKeyCode: 229 });
    await setComposition("wang'fang");
    await cdpSession.send("Input.insertText", { text: "王芳" });
    await expect(input).toHaveValue("王芳");
  }
  await expect(sam.getByRole("dialog")).toHaveCount(0);

  // Neither persisting the draft nor another user's change interrupts a composition.
  const plan = getField(getCard(sam, "Coverage"), "plan");
  await plan.fill("");
  await setComposition("an'xin");
  await app.callApi("ada", "POST", `${policy}/status`, { status: "paid_up", reason: "Paid" });
  await expect(getCard(sam, "History")).toContainText("Paid up");
  await expect(getCard(sam, "Coverage")).toContainText("Draft kept");
  await cdpSession.send("Input.insertText", { text: "安心" });
  await expect(plan).toHaveValue("安心");
});

test("an endorsement and a summary each fit one sheet of A4 and of Letter, in both languages", async ({
  app,
  openPage,
  policy,
}) => {
  const { data } = (await app.callApi("sam", "GET", policy)).sections.basic;
  data.owner.identity.number = "Z55512345";
  await app.callApi("sam", "POST", `${policy}/endorsements`, { changes: { basic: { base_version: 1, data } } });
  for (const locale of ["en", "zh-CN"]) {
    // 672 px is the width of A4, the narrower format, without its margins at 96 dpi.
    const page = await openPage("sam", policy, { locale, viewport: { width: 672, height: 900 } });
    for (const printPath of ["/summary", "/endorsements/1"]) {
      await loadPage(page, policy + printPath);
      await page.emulateMedia({ media: "print" });
      await expect(page.locator("nav, button").filter({ visible: true })).toHaveCount(0);
      await expect(page.locator("main")).toContainText("•••••2345");
      expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBeLessThanOrEqual(0);
      for (const format of ["A4", "Letter"]) {
        const pdf = await page.pdf({ format });
        expect(pdf.toString("latin1").match(/\/Type \/Page\b/g), `${printPath} on ${format}`).toHaveLength(1);
      }
    }
  }
});
