// Times a first visit, and typing in a long form, for bin/bench.

import { expect, getButton, getCard, getField, startEditing, test } from "./fixtures.ts";
import { printResultRow } from "./report.ts";

const ROUND_COUNT = 9;

test("a first visit, at 20 Mbit/s and 40 ms", async ({ browser, openPage, policy }) => {
  const signedInPage = await openPage("sam", policy);
  const storageState = await signedInPage.context().storageState();
  const url = signedInPage.url();
  await signedInPage.close();
  const durations: number[] = [];
  let kilobytes = 0;
  for (let round = 0; round < ROUND_COUNT; round++) {
    const page = await browser.newPage({ storageState });
    const network = await page.context().newCDPSession(page);
    await network.send("Network.enable");
    const networkConditions = { offline: false, latency: 40, downloadThroughput: 2.5e6, uploadThroughput: 2.5e6 };
    await network.send("Network.emulateNetworkConditions", networkConditions);
    // The script clicks Edit as soon as it is enabled, and records when the form appears.
    await page.addInitScript(() => {
      const pollForForm = () => {
        if (document.querySelector("form#basic")) return Object.assign(window, { editableAt: performance.now() });
        const buttons = document.querySelectorAll<HTMLElement>("section.card:first-child button:enabled");
        [...buttons].find(({ textContent }) => textContent === "Edit")?.click();
        return setTimeout(pollForForm, 10);
      };
      pollForForm();
    });
    await page.goto(url);
    await page.waitForFunction(() => "editableAt" in window);
    durations.push(await page.evaluate<number>("window.editableAt"));
    kilobytes = await page.evaluate(() =>
      (performance.getEntriesByType("resource") as PerformanceResourceTiming[])
        .filter(({ name }) => /\.(js|wasm)$/.test(name))
        .reduce((sum, { encodedBodySize }) => sum + encodedBodySize / 1000, 0),
    );
    await getButton(page, "Cancel").click();
    await expect(page.locator("form#basic")).toHaveCount(0);
    await page.close();
  }
  durations.sort((left, right) => left - right);
  const [median, slowest] = [durations[ROUND_COUNT >> 1], durations[ROUND_COUNT - 1]].map(Math.round);
  printResultRow("script and WebAssembly", "", `${Math.round(kilobytes)} KB on the wire`, "350 KB", kilobytes <= 350);
  printResultRow("first visit to an open form", "", `median ${median} ms, slowest ${slowest} ms`, "1 s", median < 1000);
});

test("typing among 50 rows", async ({ app, openPage }) => {
  const policy = await app.createPolicy(({ beneficiaries }) => {
    const template = beneficiaries.entries[0];
    beneficiaries.entries = Array.from({ length: 50 }, (_, index) => ({
      ...template,
      name: `Heir ${index}`,
      share: "2",
    }));
  });
  const page = await openPage("sam", policy);
  await startEditing(page, "Beneficiaries");
  // Each sample covers the input event, the microtasks that it queues, and the following layout.
  const durations = await getField(getCard(page, "Beneficiaries"), "name", 25).evaluate(
    async (input: HTMLInputElement) => {
      const samples: number[] = [];
      input.focus();
      for (let count = 0; count < 200; count++) {
        await new Promise((resolve) => setTimeout(resolve, 60));
        const startedAt = performance.now();
        document.execCommand(count % 20 < 10 ? "insertText" : "delete", false, "a");
        for (let microtaskIndex = 0; microtaskIndex < 100; microtaskIndex++) await null;
        input.getBoundingClientRect();
        samples.push(performance.now() - startedAt);
      }
      return samples.sort((left, right) => left - right);
    },
  );
  const [median, p99, slowest] = [100, 197, 199].map((index) => durations[index].toFixed(1));
  printResultRow(
    "a keystroke among 50 rows",
    p99,
    `median ${median} ms, slowest ${slowest} ms`,
    "16 ms",
    durations[199] <= 16,
  );
});
