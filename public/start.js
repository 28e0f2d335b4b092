// Loads the WebAssembly module, and hydrates each island with the exported function that `data-component` names.

/** @type {{ default(): Promise<unknown>, hydrate(): void } & Record<string, (island: Element) => void>} */
const app = await import(new URL("app.js", import.meta.url).href);
await app.default();
app.hydrate();
for (const island of document.querySelectorAll("leptos-island")) {
  app[island.getAttribute("data-component") ?? ""]?.(island);
}
// Browser tests wait for this attribute.
document.documentElement.dataset.hydrated = "";

export {};
