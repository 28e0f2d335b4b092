import { expect, getButton, getField, saveSection, startEditing, test } from "./fixtures.ts";

test("a backdated form is rejected only for a field that changed later", async ({ app, openPage, policy }) => {
  const { version, data } = (await app.callApi("lina", "GET", policy)).sections.basic;
  data.owner.phone = "+15035550101";
  const changes = { basic: { base_version: version, data } };
  await app.callApi("lina", "POST", `${policy}/endorsements`, { changes, effective_on: "2025-03-01" });

  const sam = await openPage("sam", policy);
  const basic = await startEditing(sam, "Basic info");
  await getField(basic, "owner.phone").fill("+15035550102");
  await getField(basic, "owner.address").fill("3 Alder Court");
  await basic.getByLabel("Effective date").fill("28 Dec 2024");
  await getButton(basic, "Save").click();
  await expect(basic).toContainText("Endorsement no. 1 changed the same or related fields, effective 1 Mar 2025.");

  await getField(basic, "owner.phone").fill("+15035550101");
  await saveSection(basic);
  const { owner } = (await app.callApi("lina", "GET", `${policy}?on=2024-12-28`)).sections.basic.data;
  expect(owner).toMatchObject({ address: "3 Alder Court", phone: "+15035550142" });
});
