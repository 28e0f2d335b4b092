import {
  expect,
  expectEditing,
  getButton,
  getCard,
  getField,
  getPolicyNumber,
  loadPage,
  saveSection,
  signIn,
  startEditing,
  test,
} from "./fixtures.ts";

test("a draft survives a browser crash, and is listed in My drafts on another computer", async ({
  app,
  openPage,
  policy,
}) => {
  const crashedPage = await openPage("sam", policy);
  await getField(await startEditing(crashedPage, "Basic info"), "owner.born_on").fill("1984-1");
  await expect(getCard(crashedPage, "Basic info")).toContainText("Draft kept");
  void (await crashedPage.context().newCDPSession(crashedPage)).send("Page.crash").catch(() => {});

  const lina = await openPage("lina", policy);
  const linaSection = await startEditing(lina, "Basic info");
  await expect(getField(linaSection, "owner.born_on")).toHaveValue("1984-11-02");
  await getField(linaSection, "owner.born_on").fill("1984-11-03");
  await getField(linaSection, "owner.occupation").fill("Nurse");
  await saveSection(linaSection);

  const sam = await openPage("sam", "/drafts");
  await sam.getByRole("link", { name: getPolicyNumber(policy) }).click();
  const basic = getCard(sam, "Basic info");
  await expect(getField(basic, "owner.born_on")).toHaveValue("1984-1");
  await getButton(basic, "Edit again").click();
  await expect(basic.locator(".merge tbody tr")).toHaveText([
    /Born.*2 Nov 1984.*3 Nov 1984.*Li Na · today \d\d:\d\d.*1984-1/,
  ]);
  await expect(getField(basic, "owner.occupation")).toHaveValue("Nurse");

  // An unresolved conflict is stored with the draft.
  await expect(basic).toContainText("Draft kept");
  const thirdSection = getCard(await openPage("sam", policy), "Basic info");
  await getButton(thirdSection, "Continue here").click();
  await expect(getButton(thirdSection, "Save")).toBeDisabled();
  await getButton(thirdSection, "Use theirs").click();
  await saveSection(thirdSection);
  expect((await app.callApi("sam", "GET", `${policy}/drafts`)).drafts).toEqual({});
});

test("the last keystrokes before a tab closes are persisted, and Cancel discards them", async ({
  app,
  openPage,
  policy,
}) => {
  const sam = await openPage("sam", "/policies");
  const tab = await sam.context().newPage();
  await loadPage(tab, policy);
  const coverage = await startEditing(tab, "Coverage");
  await tab.evaluate("window.setTimeout = () => 0");
  await getField(coverage, "plan").fill("Term 25");
  await tab.close();

  await expect
    .poll(async () => Object.keys((await app.callApi("sam", "GET", `${policy}/drafts`)).drafts))
    .toEqual(["coverage"]);
  await loadPage(sam, policy);
  await expect(getField(getCard(sam, "Coverage"), "plan")).toHaveValue("Term 25");
  await getButton(sam, "Cancel").click();
  await getButton(sam, "Discard").click();
  await expect.poll(async () => (await app.callApi("sam", "GET", `${policy}/drafts`)).drafts).toEqual({});
});

test("input continues during a database crash, and is persisted after the restart", async ({
  app,
  openPage,
  policy,
}) => {
  const sam = await openPage("sam", policy);
  const coverage = await startEditing(sam, "Coverage");
  await getField(coverage, "plan").fill("Term 25");
  await expect(coverage).toContainText("Draft kept");

  app.crashPostgres();
  await getField(coverage, "premium").fill("700");
  await expect(coverage).toContainText("Draft kept", { timeout: 60_000 });
  await expect(async () => {
    expect((await app.callApi("lina", "GET", policy)).endorsements).toBe(0);
    expect((await app.callApi("sam", "GET", `${policy}/drafts/coverage`)).data.items[0]).toMatchObject({
      plan: "Term 25",
      premium: "700",
    });
  }).toPass();
  await saveSection(coverage);
});

test("drafts from two windows of one user are merged, not overwritten", async ({ app, openPage, policy }) => {
  const laptop = await openPage("sam", policy);
  const laptopSection = await startEditing(laptop, "Basic info");
  await laptop.context().setOffline(true);
  await getField(laptopSection, "owner.occupation").fill("Nurse");

  const desktopSection = getCard(await openPage("sam", policy), "Basic info");
  await desktopSection.getByRole("button", { name: /Continue here|Edit$/ }).click();
  await getField(desktopSection, "owner.address").fill("4 Mill Court");
  await expect(desktopSection).toContainText("Draft kept");
  await laptop.context().setOffline(false);

  await expect(getField(laptopSection, "owner.address")).toHaveValue("4 Mill Court");
  await expect
    .poll(async () => (await app.callApi("sam", "GET", `${policy}/drafts/basic`)).data.owner)
    .toMatchObject({ occupation: "Nurse", address: "4 Mill Court" });
});

test("the lock and the draft are correct after back, forward and a suspension", async ({ app, openPage, policy }) => {
  const sam = await openPage("sam", "/policies", {
    server: await app.startServer(["--lock-expiry=3s", "--heartbeat=500ms"]),
  });
  await loadPage(sam, policy);
  const coverage = await startEditing(sam, "Coverage");
  await getField(coverage, "plan").fill("Term 25");
  await sam.goBack();
  await sam.goForward();
  await expectEditing(coverage);
  await expect(getField(coverage, "plan")).toHaveValue("Term 25");

  // A paused debugger stops the page's code, as a suspended computer does.
  const cdpSession = await sam.context().newCDPSession(sam);
  await cdpSession.send("Debugger.enable");
  await cdpSession.send("Debugger.pause");
  await expect.poll(() => app.listLockHolders(policy)).toEqual([]);
  await cdpSession.send("Debugger.resume");
  await expect.poll(() => app.listLockHolders(policy)).toEqual(["sam"]);
  await saveSection(coverage);
});

test("a page left open never writes into the account of whoever signs in next", async ({ app, openPage, policy }) => {
  const sam = await openPage("sam", policy);
  const coverage = await startEditing(sam, "Coverage");
  const tab = await sam.context().newPage();
  await loadPage(tab, "/sign-in");
  await signIn(tab, "lina");

  const draftResponse = sam.waitForResponse((response) => response.request().method() === "PUT");
  await getField(coverage, "plan").fill("Sam's typing");
  expect((await draftResponse).status()).toBe(401);
  expect((await app.callApi("lina", "GET", `${policy}/drafts`)).drafts).toEqual({});
});

test("a second tab stops showing a draft once the first has saved or discarded it", async ({ openPage, policy }) => {
  const firstSection = await startEditing(await openPage("sam", policy), "Coverage");
  await getField(firstSection, "plan").fill("Second thoughts");
  await expect(firstSection).toContainText("Draft kept");
  const secondSection = getCard(await openPage("sam", policy), "Coverage");
  await expect(getField(secondSection, "plan")).toHaveValue("Second thoughts");

  await getField(firstSection, "plan").fill("Term 20");
  await getField(firstSection, "premium").fill("700");
  await saveSection(firstSection);
  await expect(secondSection.locator("form")).toHaveCount(0);
});
