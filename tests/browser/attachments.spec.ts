// Attachments and caller verification on the policy page.

import { truncateSync, writeFileSync } from "node:fs";
import type { Locator, Page } from "@playwright/test";
import { expect, expectAccessible, getButton, getCard, getPolicyNumber, test, waitForHydration } from "./fixtures.ts";
import { startNginx } from "./nginx.ts";
import type { TestApp } from "./test-app.ts";

const MEGABYTE = 1024 * 1024;
const PDF_SIGNATURE = "%PDF-1.4\n";
/** One transparent pixel. */
const PNG_BASE64 = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==";

/** Writes a file that starts with `text`, and returns its path. Playwright is slow to send a large buffer instead. */
function writeFile(name: string, text: string, size = text.length): string {
  const path = test.info().outputPath(name);
  writeFileSync(path, text);
  truncateSync(path, size);
  return path;
}

/** Dispatches a drop or a paste of a PNG named `name`, with `text` if it is given. */
async function transferImage(page: Page, type: "drop" | "paste", name: string, text?: string): Promise<void> {
  await page.evaluate(
    ({ type, name, text, base64 }) => {
      const transfer = new DataTransfer();
      const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
      transfer.items.add(new File([bytes], name));
      if (text) transfer.setData("text/plain", text);
      const options = { bubbles: true, cancelable: true, dataTransfer: transfer, clipboardData: transfer };
      document.body.dispatchEvent(type === "drop" ? new DragEvent(type, options) : new ClipboardEvent(type, options));
    },
    { type, name, text, base64: PNG_BASE64 },
  );
}

function getFileLink(panel: Locator, name: string): Locator {
  return panel.getByRole("link", { name, exact: true });
}

async function listDownloads(app: TestApp, policy: string): Promise<string[]> {
  const page = await app.callApi("ada", "GET", `/audit?kind=attachment_download&policy=${getPolicyNumber(policy)}`);
  return page.records.map((record: { detail: { name: string } }) => record.detail.name);
}

test("files are added by button, drop and paste, shown live, previewed once and withdrawn", async ({
  app,
  openPage,
  policy,
}) => {
  const sam = await openPage("sam", policy);
  const ada = await openPage("ada", policy, { locale: "zh-CN" });
  const panel = getCard(sam, "Attachments");
  const chinesePanel = getCard(ada, "附件");

  await panel
    .getByLabel("Add files")
    .setInputFiles([
      writeFile("notes.pdf", "<script>alert(1)</script>"),
      writeFile("huge.pdf", PDF_SIGNATURE, 20 * MEGABYTE + 1),
      writeFile("申请书 #1.pdf", PDF_SIGNATURE),
    ]);
  const uploads = panel.locator(".uploads li");
  await expect(uploads).toContainText([/notes\.pdf.*isn’t PDF, JPEG or PNG/, /huge\.pdf.*limit of 20 MB/]);
  await expect(getFileLink(chinesePanel, "申请书 #1.pdf")).toBeVisible();
  await expect(chinesePanel.locator("#own-attachments")).toContainText("保全申请书");
  await expectAccessible(sam, "the attachments panel");
  await getButton(uploads.last(), "Dismiss").click();
  await getButton(uploads.first(), "Dismiss").click();

  // The upload is stored and its response is lost, so the retry must not store it again.
  const { promise: canRespond, resolve: allowResponse } = Promise.withResolvers<void>();
  await sam.route(
    /\/attachments\?kind=/,
    async (route) => {
      await route.fetch({ postData: Buffer.from(PNG_BASE64, "base64") });
      await canRespond;
      await route.abort();
    },
    { times: 1 },
  );
  await transferImage(sam, "drop", "dropped.png");
  await expect(uploads.getByRole("progressbar")).toBeVisible();
  expect(await sam.evaluate(() => dispatchEvent(new Event("beforeunload", { cancelable: true })))).toBe(false);
  allowResponse();
  await getButton(uploads, "Try again").click();
  await expect(uploads).toHaveCount(0);

  await getFileLink(chinesePanel, "dropped.png").click();
  const image = getCard(ada, "预览").getByRole("img", { name: "dropped.png" });
  await expect(image).toHaveJSProperty("naturalWidth", 1);

  await transferImage(sam, "paste", "cells.png", "Text from a spreadsheet");
  await sam.locator("textarea").first().focus();
  await transferImage(sam, "paste", "in-a-text-field.png");
  await panel.getByLabel("Document type").focus();
  await transferImage(sam, "paste", "pasted.png");
  const fileLinks = chinesePanel.locator("a[data-preview]");
  await expect(fileLinks).toHaveText(["pasted.png", "dropped.png", "申请书 #1.pdf"]);
  await expect(image).toBeVisible();
  expect(await listDownloads(app, policy)).toEqual(["dropped.png"]);
  await getButton(ada, "关闭预览").click();
  await expect(getCard(ada, "预览")).toBeHidden();

  // The headless shell has no PDF viewer, so this checks only that the page's frame may load the file.
  const [response] = await Promise.all([
    sam.waitForResponse(/preview=true/),
    getFileLink(panel, "申请书 #1.pdf").click(),
  ]);
  expect(response.status()).toBe(200);
  await expect(getCard(sam, "Preview").getByTitle("申请书 #1.pdf")).toBeVisible();

  await expect(panel.getByRole("link", { name: "Withdraw…" })).toHaveCount(0);
  await chinesePanel.getByRole("link", { name: "作废…" }).first().click();
  await ada.waitForURL(/\/attachments\//);
  await waitForHydration(ada);
  await ada.getByLabel("作废原因").fill("传错保单");
  await getButton(ada, "作废附件").click();
  await expect(ada.getByText("已由 Ada Kim 作废：“传错保单”")).toBeVisible();
  await expect(panel).toContainText("Withdrawn by Ada Kim: “传错保单”");
  await expect(getFileLink(panel, "pasted.png")).toHaveCount(0);
  expect(await listDownloads(app, policy)).toEqual(["申请书 #1.pdf", "dropped.png"]);
});

test("behind nginx, a large file is attached and an oversized one gets its cause; a caller is verified", async ({
  app,
  openPage,
  policy,
}, testInfo) => {
  const proxy = await startNginx(testInfo.outputPath("nginx"), [app.getHomeServer("sam"), app.getHomeServer("lina")]);
  try {
    const sam = await openPage("sam", policy, { server: proxy, ignoreHTTPSErrors: true });
    const panel = getCard(sam, "Attachments");
    await panel.getByLabel("Add files").setInputFiles(writeFile("scan.pdf", PDF_SIGNATURE, 3 * MEGABYTE));
    await expect(panel.locator("#own-attachments")).toContainText("3.0 MB");
    const [download] = await Promise.all([sam.waitForEvent("download"), getFileLink(panel, "Download").click()]);
    expect([download.suggestedFilename(), await download.failure()]).toEqual(["scan.pdf", null]);

    const { number } = await app.callApi("lina", "POST", `${policy}/change-requests`, { description: "New owner" });
    await getButton(panel, `Attach to request no. ${number}`).click();
    await expect(getFileLink(panel, `Request no. ${number}`)).toBeVisible();

    const problem = await sam.evaluate(
      async ({ url, size }) => (await fetch(url, { method: "POST", body: new Uint8Array(size) })).json(),
      { url: `/api/v1${policy}/attachments`, size: 21 * MEGABYTE },
    );
    expect(problem).toMatchObject({ code: "too_large", limit: 20 * MEGABYTE });

    await sam.getByText("Verify caller").click();
    const form = sam.locator(".verification form");
    for (const [answer, expected] of [
      ["048", "Enter exactly the last four"],
      ["0482", "No match. Owner"],
      ["0481", /^Match\. Owner/],
    ] as const) {
      await form.getByLabel("Caller’s answer").fill(answer);
      await sam.keyboard.press("Enter");
      await expect(form.locator("output")).toContainText(expected);
    }
    await expect(form.getByLabel("Caller’s answer")).toHaveValue("");
  } finally {
    await proxy.stop();
  }
});
