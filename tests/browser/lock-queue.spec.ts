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

test("waiters see their position, and the first one's form opens on fresh data @polling", async ({
  app,
  openPage,
  policy,
}) => {
  // With a 2 min heartbeat, only a pushed event can wake a waiter.
  const server = await app.startServer(["--lock-expiry=4m", "--heartbeat=2m"]);
  const sam = await openPage("sam", policy);
  const lina = await openPage("lina", policy, { server });
  const chen = await openPage("chen", policy, { server });
  const notificationTitles: string[] = [];
  await lina.exposeFunction("recordNotification", (title: string) => notificationTitles.push(title));
  await lina.evaluate(
    "window.Notification = class { static permission = 'granted'; constructor(title) { recordNotification(title) } }",
  );
  const samSection = await startEditing(sam, "Coverage");
  const linaSection = getCard(lina, "Coverage");
  const chenSection = getCard(chen, "Coverage");

  await getButton(linaSection, "Wait for my turn").click();
  await expect(linaSection).toContainText("You are no. 1 in line");
  await getButton(chenSection, "Wait for my turn").click();
  await expect(chenSection).toContainText("You are no. 2 in line");
  await expect(samSection).toContainText("2 waiting");
  await reloadPage(chen);
  await expect(chenSection).toContainText("You are no. 2 in line");

  await getField(samSection, "plan").fill("Term 25");
  await saveSection(samSection);
  await expect(getField(linaSection, "plan")).toHaveValue("Term 25");
  await expect(lina).toHaveTitle(/^● Your turn: Coverage/);
  await expect.poll(() => notificationTitles).toEqual(["Your turn: Coverage"]);
  await expect(chenSection).toContainText("You are no. 1 in line");
  await getField(linaSection, "plan").click();
  await expect(lina).not.toHaveTitle(/Your turn/);

  await getButton(chenSection, "Stop waiting").click();
  await expect(linaSection).not.toContainText("waiting");
});

test("an unused grant passes to the next waiter, and a closed tab leaves the queue", async ({
  app,
  openPage,
  policy,
}) => {
  const server = await app.startServer(["--lock-expiry=2m", "--heartbeat=500ms", "--turn-idle=2s"]);
  const samSection = await startEditing(await openPage("sam", policy), "Coverage");
  const waiters = [];
  for (const name of ["ada", "lina", "chen"] as const) {
    waiters.push(await openPage(name, policy, { server }));
    await getButton(waiters[waiters.length - 1], "Wait for my turn").click();
    await expect(samSection).toContainText(`${waiters.length} waiting`);
  }
  await waiters[0].close();
  await getButton(samSection, "Cancel").click();

  await expect(getCard(waiters[1], "Coverage")).toContainText("Lock lapsed");
  await expect(getField(getCard(waiters[2], "Coverage"), "plan")).toBeVisible();
});

test("a holder can decline a hand-over request, accept it keeping the draft, or save first @polling", async ({
  openPage,
  policy,
}) => {
  const sam = await openPage("sam", policy);
  const lina = await openPage("lina", policy);
  const samSection = await startEditing(sam, "Basic info");
  const linaSection = getCard(lina, "Basic info");
  await getField(samSection, "owner.occupation").fill("Nur");
  const requestHandover = async (page: typeof sam, message: string) => {
    await getButton(page, "Ask to hand over").click();
    await page.getByLabel("Message").fill(message);
    await getButton(page, "Send").click();
  };

  await requestHandover(lina, "Customer <b>on line 2</b>");
  await expect(samSection.getByRole("alert")).toContainText(
    "Li Na asks you to hand this over. “Customer <b>on line 2</b>”",
  );
  await getButton(samSection, "Hand over and keep my draft").click();
  await expectEditing(linaSection);
  await expect(getField(samSection, "owner.occupation")).toHaveValue("Nur");

  await requestHandover(sam, "");
  await getButton(linaSection, "Not yet").click();
  await expect(samSection).toContainText("Li Na says: not yet.");
  await requestHandover(sam, "Please");
  await expect(sam.getByRole("dialog")).toContainText("Try again in");
  await sam.keyboard.press("Escape");

  const ada = await openPage("ada", "/board");
  await ada.getByLabel("Filter by person or policy").fill(getPolicyNumber(policy));
  await getField(linaSection, "owner.address").fill("4 Mill Court");
  await expect(ada.locator("tbody tr")).toHaveText([/Li Na.*unsaved draft.*Sam Okafor/]);
  await getButton(ada, "Nudge").click();
  await ada.keyboard.press("Enter");
  await expect(linaSection.getByRole("alert")).toContainText("Ada Kim nudges you");
  await getButton(linaSection, "Save and hand over").click();

  await expect(getField(samSection, "owner.address")).toHaveValue("4 Mill Court");
  await expect(getField(samSection, "owner.occupation")).toHaveValue("Nur");
  await saveSection(samSection);
});

test("the page shows who else is here, and the list who holds what @polling", async ({ openPage, policy }) => {
  const sam = await openPage("sam", policy);
  const ada = await openPage("ada", `/policies?q=${getPolicyNumber(policy)}`);
  const lina = await openPage("lina", policy);
  await expect(sam.getByRole("img", { name: "Li Na" })).toBeVisible();
  await startEditing(lina, "Coverage");
  await expect(ada.locator("tbody")).toContainText("Li Na · Coverage");

  await lina.close();
  await expect(sam.getByText("Also here")).toBeHidden();
  await expect(ada.locator("tbody")).not.toContainText("Li Na");
});

test("sections requested together are granted atomically, and save as one endorsement", async ({
  app,
  openPage,
  policy,
}) => {
  const sam = await openPage("sam", policy);
  const lina = await openPage("lina", policy);
  const basic = getCard(sam, "Basic info");
  const coverage = getCard(sam, "Coverage");
  const linaSection = await startEditing(lina, "Coverage");
  await getButton(sam, "Edit together…").click();
  await sam.getByRole("dialog").getByLabel("Beneficiaries").uncheck();
  await getButton(sam.getByRole("dialog"), "Edit").click();
  await expect(basic).toContainText("You are no. 1 in line");
  expect(await app.listLockHolders(policy)).toEqual(["lina"]);

  await getButton(linaSection, "Cancel").click();
  await getField(basic, "insured.born_on").fill("1972-02-17");
  await getField(coverage, "premium").fill("9x");
  await reloadPage(sam);
  await getButton(basic, "Save 2 sections").click();
  await expect(sam.locator(":focus")).toHaveAccessibleDescription(/Enter an amount/);
  await getField(coverage, "premium").fill("910");
  await getButton(coverage, "Save 2 sections").click();
  await expect(lina.getByRole("complementary").locator("ol > li")).toHaveText([/No\. 1 Basic info, Coverage/]);
  await expect(sam.locator(".policy > div form")).toHaveCount(0);
});

test("reviewers share a lock, and an agent queues behind them", async ({ app, openPage, policy }) => {
  // A reload that outlasts the grace period would put Ada behind the waiter.
  const ada = await openPage("ada", policy, { server: await app.startServer(["--close-grace=1m"]) });
  const chen = await openPage("chen", policy);
  const sam = await openPage("sam", policy);
  const adaSection = getCard(ada, "Coverage");
  const chenSection = getCard(chen, "Coverage");
  const samSection = getCard(sam, "Coverage");
  await expect(getButton(sam, "Review")).toHaveCount(0);
  await getButton(adaSection, "Review").click();
  await getButton(chenSection, "Review").click();
  await expect(samSection).toContainText(
    /Ada Kim has been reviewing.*Chen Wei has been reviewing|Chen Wei has been reviewing.*Ada Kim/,
  );
  await getButton(samSection, "Wait for my turn").click();
  await expect(adaSection).toContainText("1 waiting");

  await reloadPage(ada);
  await expect(adaSection).toContainText("You are reviewing");
  await getButton(adaSection, "Finish review").click();
  await expect(samSection).not.toContainText("Ada Kim");
  await expect(samSection).toContainText("You are no. 1 in line");
  await getButton(chenSection, "Finish review").click();
  await expect(getField(samSection, "plan")).toBeFocused();
});

test("after a Redis flush, the holder keeps the lock and the waiter rejoins the queue", async ({
  app,
  openPage,
  policy,
}) => {
  const lina = await openPage("lina", policy, { server: await app.startServer(["--heartbeat=2s"]) });
  const samSection = await startEditing(
    await openPage("sam", policy, { server: await app.startServer(["--heartbeat=1s"]) }),
    "Coverage",
  );
  await getButton(lina, "Wait for my turn").click();
  await expect(samSection).toContainText("1 waiting");

  // The waiter's poll gets 503 only if it precedes the holder's resumption, so the test waits for the rebuilt queue.
  await app.flushRedis();
  await expect.poll(async () => (await app.callApi("chen", "GET", `${policy}/locks`)).lines).toHaveLength(1);
  expect(await app.listLockHolders(policy)).toEqual(["sam"]);
  await saveSection(samSection);
  await expect(getField(getCard(lina, "Coverage"), "plan")).toBeVisible();
});
