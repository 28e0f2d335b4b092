import { expect, getButton, getCard, startEditing, test } from "./fixtures.ts";

test("the list follows the query and the filters, and is restored by Back", async ({ app, openPage }) => {
  const identity = { kind: "passport", number: "Q40417755" };
  const createOwnedPolicy = () =>
    app.createPolicy(({ basic }) => Object.assign(basic.owner, { name: "欧阳雪梅", identity }));
  const firstPolicy = await createOwnedPolicy();
  const secondPolicy = await createOwnedPolicy();
  await app.callApi("ada", "POST", `${secondPolicy}/status`, { status: "grace", reason: "Unpaid" });
  const sam = await openPage("sam", "/policies");
  const lina = await openPage("lina", firstPolicy);
  const requestUrls: string[] = [];
  sam.on("request", (request) => requestUrls.push(request.url()));
  const rows = sam.locator("tbody tr");

  await sam.getByRole("searchbox").pressSequentially("ouyang xue");
  await expect(rows).toHaveText([/欧阳雪梅/, /欧阳雪梅/]);
  await sam.getByRole("searchbox").fill("q4041 7755");
  await sam.getByLabel("Status").selectOption("grace");
  await expect(rows).toHaveText([/Grace/]);
  await sam.getByRole("searchbox").press("ArrowDown");
  await sam.keyboard.press("Enter");
  await sam.waitForURL(secondPolicy);
  await expect(getCard(sam, "Same customer").locator(`a[href="${firstPolicy}"]`)).toBeVisible();

  await sam.goBack();
  await expect(sam.getByRole("searchbox")).toHaveValue("q4041 7755");
  await expect(sam.getByLabel("Status")).toHaveValue("grace");
  await sam.getByLabel("Status").selectOption("");
  await sam.getByLabel("Show").selectOption("recent");
  await expect(rows).toHaveText([/Grace/]);
  await startEditing(lina, "Coverage");
  await sam.getByLabel("Show").selectOption("being_edited");
  await expect(rows).toHaveText([/In force.*Li Na · Coverage/]);
  await getButton(lina, "Cancel").click();
  await expect(rows).not.toContainText("Li Na");
  expect([...requestUrls, sam.url()].join()).not.toContain("7755");
});

test("the search bar suggests recent policies, and opens the list for more results", async ({
  app,
  openPage,
  policy,
}) => {
  for (let count = 0; count < 52; count++) await app.createPolicy(({ basic }) => (basic.owner.name = "Zoë Quist"));
  const sam = await openPage("sam", policy);
  const searchBar = sam.getByRole("search");
  const basic = await startEditing(sam, "Basic info");
  await sam.keyboard.press("/");
  await expect(basic.locator(":focus")).toHaveValue(/\//);

  await searchBar.getByRole("searchbox").click();
  await expect(searchBar.getByRole("link").first()).toHaveAttribute("href", policy);
  await sam.keyboard.type("zoe");
  await expect(searchBar.getByRole("status")).toHaveText("More than 7 found");
  await sam.keyboard.press("ArrowDown");
  await expect(searchBar.getByRole("link").first()).toBeFocused();
  await sam.keyboard.press("Escape");
  await expect(searchBar.getByRole("link")).toHaveCount(0);
  await expect(sam.getByRole("dialog")).toHaveCount(0);

  await sam.keyboard.press("Enter");
  await sam.waitForURL("/policies");
  await expect(sam.getByRole("searchbox")).toHaveValue("zoe");
  await expect(sam.getByRole("status").last()).toHaveText("More than 50 found");
  await sam.getByRole("searchbox").press("End");
  await expect(sam.locator("tbody tr").first()).toContainText("Zoë Quist");
  await getButton(sam, "Next").click();
  await expect(sam.locator("tbody tr")).toHaveCount(2);
});
