// Notes and tasks on the policy page, and the live fragment that shows them.

import type { Locator, Page, Route } from "@playwright/test";
import {
  expect,
  expectAccessible,
  getButton,
  getCard,
  getField,
  loadPage,
  reloadPage,
  signIn,
  test,
} from "./fixtures.ts";

const MARKUP = "</textarea><img src=x> <b>Rang</b> twice.\nNo answer.";
const FRAGMENT_URL = "**/history/fragment";
const DAY_MS = 86_400_000;

function getNoteText(page: Page): Locator {
  return page.locator(".note-form textarea");
}

function getNote(card: Locator, text: string): Locator {
  return card.locator("li.note", { hasText: text });
}

test("a note and a task appear in another window, and are pinned and completed there", async ({ openPage, policy }) => {
  const sam = await openPage("sam", policy);
  const lina = await openPage("lina", policy, { locale: "zh-CN" });
  const form = sam.locator(".note-form");
  const linaTimeline = getCard(lina, "保单动态");
  await getNoteText(lina).fill("还没写完");

  await getNoteText(sam).pressSequentially("and/or");
  await expect(getNoteText(sam)).toHaveValue("and/or");
  await getNoteText(sam).fill(MARKUP);
  await getButton(form, "Add note").dblclick();
  await expect(getNoteText(sam)).toHaveValue("");
  await expect(linaTimeline.locator(".user-text")).toHaveJSProperty("innerText", MARKUP);
  await expect(linaTimeline).toContainText(/Sam Okafor · 今天 \d\d:\d\d/);
  await expect(getNoteText(lina)).toHaveValue("还没写完");
  await expect(getNoteText(lina)).toBeFocused();

  await test.step("an invalid task gets its cause and keeps its text", async () => {
    await getNoteText(sam).fill("Call back about the rider.");
    await form.getByText("Make it a task").click();
    await getField(form, "assignee").fill("lina");
    await expect(form.locator("datalist option[value=lina]")).toHaveText("Li Na");
    await getField(form, "due_on").fill("Jan 14, 2072");
    await getButton(form, "Add note").click();
    await expect(form.locator("output")).toContainText("The due date is too far ahead");
    await expect(getField(form, "due_on")).toBeFocused();
    await getField(form, "due_on").fill(new Date(Date.now() + 3 * DAY_MS).toISOString().slice(0, 10));
    await getNoteText(sam).press("Control+Enter");
    await expect(getNote(getCard(sam, "Notes"), "Call back")).toContainText(/Task.*Due .* · Li Na/);
  });

  await test.step("a reload of the fragment keeps the focus", async () => {
    const note = getNote(linaTimeline, "No answer");
    await getButton(note, "置顶").press("Enter");
    await expect(getButton(note, "取消置顶")).toBeFocused();
    await expect(getCard(sam, "Notes").locator("li")).toHaveText([/No answer/, /Call back/]);
    await expectAccessible(lina, "notes in Chinese");
  });

  await getButton(getCard(lina, "备注"), "标记完成").click();
  await expect(getNote(getCard(sam, "History"), "Call back")).toContainText("Done by Li Na");
  await expect(lina.locator("[data-fragment]:focus")).toHaveCount(1);
  await expect(getCard(sam, "History").locator("ol > li")).toHaveCount(2);

  await getCard(sam, "History").getByRole("link", { name: "Full timeline" }).click();
  await getButton(sam, "Unpin").click();
  await expect(getCard(lina, "备注").locator("li")).toHaveCount(0);
});

test("unsent text survives a reload and a lost response, and only its author sees it", async ({
  app,
  openPage,
  policy,
}) => {
  const page = await openPage("sam", policy);
  const form = page.locator(".note-form");
  await getNoteText(page).fill(MARKUP);
  await page.route("**/api/**/notes", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await getButton(form, "Add note").click();
  await expect(form.locator("output")).toHaveText("The server didn’t answer.");
  await reloadPage(page);
  await expect(getNoteText(page)).toHaveValue(MARKUP);

  const switchUser = async (name: "sam" | "lina") => {
    await page.context().clearCookies();
    await loadPage(page, policy);
    await signIn(page, name);
  };
  await switchUser("lina");
  await expect(getNoteText(page)).toHaveValue("");
  await switchUser("sam");
  await expect(getNoteText(page)).toHaveValue(MARKUP);

  await getButton(form, "Add note").click();
  await expect(getNoteText(page)).toHaveValue("");
  expect((await app.callApi("sam", "GET", `${policy}/notes`)).notes).toHaveLength(1);

  await test.step("text that is typed while a note is being sent is kept", async () => {
    const { promise: request, resolve } = Promise.withResolvers<Route>();
    await page.route("**/api/**/notes", resolve, { times: 1 });
    await getNoteText(page).fill("First.");
    await getNoteText(page).press("Control+Enter");
    const route = await request;
    await getNoteText(page).pressSequentially(" Second.");
    await route.continue();
    await expect(getNote(getCard(page, "History"), "First.")).toBeVisible();
    await expect(form).not.toHaveAttribute("aria-busy");
    await expect(getNoteText(page)).toHaveValue(" Second.");
  });
});

test("a fragment ends with the newest response, and never shows the sign-in page", async ({
  app,
  openPage,
  policy,
}) => {
  const sam = await openPage("sam", policy);
  const history = getCard(sam, "History");
  const fragment = sam.locator("[data-fragment]", { has: history });
  const addNote = (text: string) => app.callApi("lina", "POST", `${policy}/notes`, { text });

  const { promise: delayed, resolve } = Promise.withResolvers<() => Promise<void>>();
  const delayResponse = async (route: Route) => {
    const response = await route.fetch();
    resolve(() => route.fulfill({ response }));
  };
  await sam.route(FRAGMENT_URL, delayResponse, { times: 1 });
  await addNote("First.");
  const sendOlderResponse = await delayed;
  await addNote("Second.");
  await expect(fragment).toHaveAttribute("data-stale");
  await sendOlderResponse();
  await expect(history.locator(".user-text")).toHaveText(["Second.", "First."]);

  await sam.route(FRAGMENT_URL, (route) => route.abort(), { times: 1 });
  await addNote("Third.");
  await expect(history.locator(".user-text")).toHaveText(["Third.", "Second.", "First."]);

  await sam.context().clearCookies();
  const redirect = sam.waitForRequest(FRAGMENT_URL);
  await addNote("Fourth.");
  await redirect;
  await expect(fragment).not.toHaveAttribute("data-loading");
  await expect(history.locator(".user-text")).toHaveText(["Third.", "Second.", "First."]);
  await expect(sam.locator("[name=password]")).toHaveCount(0);

  await test.step("a reload keeps an open <details>, and the text in it", async () => {
    const serveRows = async (names: string[]) => {
      const rows = names.map((name) => `<details id="${name}"><summary>${name}</summary><input></details>`);
      await sam.route(FRAGMENT_URL, (route) => route.fulfill({ body: rows.join("") }), { times: 1 });
      await addNote("Another.");
      await expect(sam.locator("[data-fragment] summary")).toHaveText(names);
    };
    await serveRows(["second", "first"]);
    await sam.locator("#second summary").click();
    await sam.locator("#second input").fill("typed");
    await serveRows(["third", "second"]);
    await expect(sam.locator("[data-fragment] details[open] input:focus")).toHaveValue("typed");
  });
});
