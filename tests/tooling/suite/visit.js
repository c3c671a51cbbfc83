(async () => {
  const seen = { errors: [] };
  addEventListener("error", (event) => seen.errors.push(event.message));
  const box = document.getElementById("search");
  const shown = () => [...document.querySelectorAll("article")].filter((page) => page.offsetHeight > 0).map((page) => page.id);
  const go = async (action) => {
    await new Promise((arrived) => {
      addEventListener("hashchange", arrived, { once: true });
      action();
    });
    return shown();
  };
  const find = (query) => {
    box.value = query;
    box.dispatchEvent(new Event("input"));
    return [...document.querySelectorAll("#results a")].map((link) => link.firstChild.textContent);
  };
  const press = (key) => box.dispatchEvent(new KeyboardEvent("keydown", { key }));
  // A navigation during the load would leave no history to go back in.
  await new Promise((loaded) => addEventListener("load", () => setTimeout(loaded)));

  seen.background = getComputedStyle(document.body).backgroundColor;
  seen.title = document.title;
  seen.atStart = shown();
  seen.afterKindLink = await go(() => document.querySelector('nav [href="#kind.animal"]').click());
  seen.afterTypeLink = await go(() => document.querySelector('[id="kind.animal.heater"] .type a').click());
  seen.afterBack = await go(() => history.back());
  seen.byName = find("HEALTH");
  seen.byWords = find("favourite of");
  seen.byDocs = find("wire");
  seen.byMarkup = find('"key" <b>');
  seen.byNothing = find("unicorn");
  find("color");
  press("ArrowDown");
  seen.afterEnter = await go(() => press("Enter"));
  press("Escape");
  seen.afterEscape = document.querySelector("nav").offsetHeight > 0;
  seen.foreignElements = document.querySelectorAll("img, b, main script").length;
  seen.requests = performance.getEntriesByType("resource").length;

  const report = Object.assign(document.createElement("script"), { id: "seen", type: "application/json" });
  report.textContent = JSON.stringify(seen);
  document.body.append(report);
})();
