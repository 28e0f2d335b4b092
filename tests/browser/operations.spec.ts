// What agents see while operators work, or a store is down.

import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { createDatabase } from "./database.ts";
import {
  clickAndWaitForReload,
  expect,
  expectEditing,
  getButton,
  getCard,
  getField,
  getPolicyNumber,
  saveSection,
  startEditing,
  test,
} from "./fixtures.ts";
import { startNginx } from "./nginx.ts";
import { BINARY_PATH } from "./test-app.ts";

/** Copies the binary to `path`, with the build id that the server at `url` reports replaced by zeros. */
async function writeOlderBuild(url: string, path: string): Promise<void> {
  const buildId = (await (await fetch(`${url}/sign-in`)).text()).match(/assets\/(\w+)/)?.[1] ?? "none";
  const bytes = readFileSync(BINARY_PATH);
  for (let offset = bytes.indexOf(buildId); offset >= 0; offset = bytes.indexOf(buildId, offset))
    bytes.fill("0", offset, offset + buildId.length);
  writeFileSync(path, bytes, { mode: 0o755 });
}

test("a rolling upgrade behind nginx loses no lock and no input, and offers a reload", async ({
  app,
  openPage,
  policy,
}, testInfo) => {
  const olderBinaryPath = testInfo.outputPath("policydesk");
  const settings = ["--trusted-proxies=127.0.0.1", "--close-grace=1m"];
  await writeOlderBuild(app.getHomeServer("sam").url, olderBinaryPath);
  const servers = [
    await app.startServer(settings, undefined, olderBinaryPath),
    await app.startServer(settings, undefined, olderBinaryPath),
  ];
  rmSync(olderBinaryPath);
  const proxy = await startNginx(testInfo.outputPath("nginx"), servers);
  try {
    const sam = await openPage("sam", `${policy}?q=K73920481`, { server: proxy, ignoreHTTPSErrors: true });
    expect((await sam.context().cookies()).find(({ name }) => name === "policydesk")?.secure).toBe(true);
    const coverage = await startEditing(sam, "Coverage");
    const listLocks = async () => (await app.callApi("ada", "GET", `${policy}/locks`)).locks;
    const locksBeforeUpgrade = await listLocks();
    const waiterSection = getCard(
      await openPage("lina", policy, { server: proxy, ignoreHTTPSErrors: true }),
      "Coverage",
    );
    await getButton(waiterSection, "Wait for my turn").click();
    await expect(waiterSection).toContainText("no. 1 in line");

    await getField(coverage, "plan").fill("Term");
    for (const server of servers) {
      const pendingInput = getField(coverage, "plan").pressSequentially(" 25", { delay: 200 });
      await server.stop();
      await app.startServer(settings, new URL(server.url).host);
      await pendingInput;
    }
    await expect(sam.getByText("Policydesk has been updated")).toBeVisible();
    expect(await listLocks()).toEqual(locksBeforeUpgrade);

    await clickAndWaitForReload(sam, "Reload");
    await expectEditing(coverage);
    await expect(getField(coverage, "plan")).toHaveValue("Term 25 25");
    await expect(sam.getByText("Policydesk has been updated")).toHaveCount(0);
    await saveSection(coverage);
    await expect(getField(waiterSection, "plan")).toHaveValue("Term 25 25");

    const log = readFileSync(testInfo.outputPath("nginx/policydesk.log"), "utf8");
    expect([log.includes(policy), log.includes("K73920481")]).toEqual([true, false]);
  } finally {
    await proxy.stop();
  }
});

test("while PostgreSQL is down the page shows a banner and keeps the draft, which saves afterwards", async ({
  app,
  openPage,
  policy,
}) => {
  const sam = await openPage("sam", policy);
  const coverage = await startEditing(sam, "Coverage");
  const banner = sam.locator(".banners").getByText("database");
  const restorePostgres = app.blockPostgresConnections();
  try {
    await expect(banner).toBeVisible();
    await getField(coverage, "plan").fill("Typed in the dark");
    await getButton(coverage, "Save").click();
    await expect(getField(coverage, "plan")).toHaveValue("Typed in the dark");
  } finally {
    restorePostgres();
  }
  await expect(banner).toHaveCount(0);
  await expect(async () => {
    await sam.keyboard.press("Control+s");
    await expect(getCard(sam, "History")).toContainText("Typed in the dark", { timeout: 2000 });
  }).toPass();
  expect((await app.callApi("sam", "GET", policy)).endorsements).toBe(1);
});

test("a form whose base version a restore discarded is merged, and overwrites nothing", async ({
  app,
  openPage,
  policy,
}, testInfo) => {
  const target = createDatabase(app);
  const backupPath = testInfo.outputPath("backup.dump");

  const originalServer = await app.startServer();
  const sam = await openPage("sam", policy, { server: originalServer });
  // Sam's session is in the backup, and the save that follows is not.
  execFileSync(BINARY_PATH, ["backup", backupPath, "--database-url", target.url.replace(target.name, "postgres")]);
  const discardedSection = await startEditing(sam, "Basic info");
  await getField(discardedSection, "owner.occupation").fill("Pilot");
  await saveSection(discardedSection);
  const basic = await startEditing(sam, "Basic info");
  await getField(basic, "owner.email").fill("typed@example.org");
  await expect(basic).toContainText("Draft kept");

  await originalServer.stop();
  execFileSync(BINARY_PATH, ["restore", backupPath, "--database-url", target.url]);
  const restoredServer = await app.startServer(["--database-url", target.url], new URL(originalServer.url).host);
  const linaSection = await startEditing(await openPage("lina", policy, { server: restoredServer }), "Basic info");
  await getField(linaSection, "owner.occupation").fill("Nurse");
  await saveSection(linaSection);

  await getButton(basic, "Edit again").click();
  await expect(basic).toContainText("This section changed while you were typing");
  await expect(getField(basic, "owner.occupation")).toHaveValue("Nurse");
  await expect(getField(basic, "owner.email")).toHaveValue("typed@example.org");
  await saveSection(basic);
  const owner = app.runSql(
    `select basic->'owner' from policies where number = '${getPolicyNumber(policy)}'`,
    target.name,
  );
  expect(JSON.parse(owner)).toMatchObject({ occupation: "Nurse", email: "typed@example.org" });
});
