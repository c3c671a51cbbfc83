// What a modder does and sees. A visit fills `seen`, which then goes to the frame around the page.
(async () => {
  const seen = { errors: [] };
  addEventListener("error", (event) => seen.errors.push(event.message));
  addEventListener("unhandledrejection", (event) => seen.errors.push(String(event.reason)));
  const one = (selector) => document.querySelector(selector);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const isVisible = (element) => element.checkVisibility();
  const texts = (selector) => all(selector).filter(isVisible).map((element) => element.textContent);
  const shown = () => all("article").filter(isVisible).map((page) => page.id);
  const pause = () => new Promise((done) => setTimeout(done, 50));
  /** Whether a tap on the middle of an element would reach it. */
  const isReachable = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  };
  const go = async (action) => {
    await new Promise((arrived) => {
      addEventListener("hashchange", arrived, { once: true });
      action();
    });
    await pause();
    return shown();
  };
  const open = (id) => go(() => (location.hash = id));
  const follow = (selector) => go(() => one(selector).click());
  const searchFor = (query) => {
    one("#search").value = query;
    one("#search").dispatchEvent(new Event("input"));
    return all("#results a").map((link) => link.firstChild.textContent);
  };
  const press = (key, target = one("#search")) => target.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  // A navigation during the load would leave no history to go back in.
  await new Promise((loaded) => addEventListener("load", () => setTimeout(loaded)));

  try {
    // The visit.
  } catch (error) {
    seen.errors.push(error.stack);
  }
  parent.postMessage(JSON.stringify(seen), "*");
})();
