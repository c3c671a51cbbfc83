// Shows the page that the address names, and keeps the reader's place in each.
"use strict";

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const navigation = /** @type {HTMLElement} */ (document.querySelector("nav"));
const siteTitle = document.title;
/** The HTML of each prototype's page, by its id. @type {Map<string, string>} */
const prototypePages = new Map();
/**
 * @typedef {object} Position
 * @property {number} top how far the page was scrolled
 * @property {boolean[]} unfolded whether each of its `details` was open
 */
/** The reader's place in each entry of the history. @type {Map<number, Position>} */
const positions = new Map(useStorage(() => JSON.parse(sessionStorage.getItem(location.pathname) ?? "[]")));
/** The entry of the history that is shown. */
let visit = NaN;

/**
 * A browser may refuse its storage, which then costs only the reader's place after a reload.
 * @template T
 * @param {() => T} access
 * @returns {T | undefined}
 */
function useStorage(access) {
  try {
    return access();
  } catch {
    return undefined;
  }
}

/**
 * Each kind's script calls this.
 * @param {Record<string, string>} pages
 */
function addPrototypes(pages) {
  for (const [id, html] of Object.entries(pages)) prototypePages.set(id, html);
}

/**
 * @param {string} tag
 * @param {string} text
 * @returns {HTMLElement}
 */
function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

/**
 * Highlights one link of a list, and scrolls the list to it.
 * @param {HTMLElement} list
 * @param {Element | null | undefined} link
 */
function mark(list, link) {
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  link?.setAttribute("aria-current", "true");
  const top = link?.getBoundingClientRect().top ?? NaN;
  const box = list.getBoundingClientRect();
  if (top < box.top || top > box.bottom - 50) list.scrollTop += top - box.top - box.height / 2;
}

/**
 * At a phone's width, the menu covers the page while it is open.
 * @param {boolean} isOpen
 */
function setMenu(isOpen) {
  byId("menu").setAttribute("aria-expanded", String(isOpen));
  if (isOpen) mark(navigation, navigation.querySelector("[aria-current]"));
}

/**
 * Adds a prototype's page to the document. A page on disk may load a script, though it may not fetch.
 * @param {string} id
 * @param {HTMLElement} link the one in its kind's list
 * @returns {Promise<HTMLElement | null>}
 */
async function prototypePage(id, link) {
  if (!prototypePages.has(id)) {
    const src = `${document.documentElement.dataset.folder}/${link.parentElement?.dataset.script}.js`;
    await new Promise((done) => document.head.append(Object.assign(element("script", ""), { src, onload: done, onerror: done })));
  }
  if (!prototypePages.has(id) || byId(id)) return byId(id);
  const page = Object.assign(element("article", ""), { id, innerHTML: prototypePages.get(id) });
  page.dataset.name = link.textContent ?? "";
  byId("missing").before(page);
  return page;
}

/**
 * An inherited field has its id on the page of the parent that declares it.
 * @param {string} id
 * @returns {HTMLElement | undefined}
 */
function inheritedField(id) {
  const dot = id.lastIndexOf(".");
  const parents = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(`[data-owner="${CSS.escape(id.slice(0, dot))}"]`));
  return [...parents].map((parent) => byId(parent.dataset.from + id.slice(dot))).find(Boolean);
}

/**
 * Says that a link is stale, and offers what has a like name.
 * @param {string} id
 * @param {boolean} isUnloaded whether it names a prototype whose script is missing
 * @returns {HTMLElement}
 */
function missingPage(id, isUnloaded) {
  const page = byId("missing");
  /** @type {HTMLElement} */ (page.querySelector("code")).textContent = id;
  /** @type {HTMLElement} */ (page.querySelector("p")).hidden = isUnloaded;
  byId("unloaded").hidden = !isUnloaded;
  const nearest = isUnloaded ? [] : find(id.split(".").pop() ?? "").found.slice(0, 12);
  byId("nearest").replaceChildren(...nearest.map(linkTo));
  return page;
}

/** Moves the keyboard to what the address names, so that keys no longer go to the menu or the search box. */
function focusPlace() {
  const place = /** @type {HTMLElement} */ (document.querySelector(".shown .lit") ?? document.querySelector(".shown"));
  place.tabIndex = -1;
  place.focus({ preventScroll: true });
}

/** @returns {HTMLDetailsElement[]} */
const folds = () => /** @type {HTMLDetailsElement[]} */ ([...document.querySelectorAll(".shown details")]);

async function showPlace() {
  const id = location.hash.slice(1) || "overview";
  const listed = /** @type {HTMLElement | null} */ (document.querySelector(`.prototypes > [href="#${CSS.escape(id)}"]`));
  const target = byId(id) ?? (listed ? await prototypePage(id, listed) : inheritedField(id));
  if (id !== (location.hash.slice(1) || "overview")) return;
  const page = target?.closest("article") ?? missingPage(id, listed !== null);

  decorate(page);
  document.querySelector(".shown")?.classList.remove("shown");
  document.querySelector(".lit")?.classList.remove("lit");
  page.classList.add("shown");
  target?.classList.add("lit");
  setMenu(false);
  mark(navigation, navigation.querySelector(`[href="#${(listed?.closest("article") ?? page).id}"]`));
  const title = page.id === "overview" ? undefined : (page.dataset.title ?? page.dataset.name);
  document.title = title ? `${title} · ${siteTitle}` : siteTitle;

  if (!history.state) history.replaceState({ visit: Math.random() }, "");
  visit = history.state.visit;
  const position = positions.get(visit);
  if (position) folds().forEach((fold, index) => (fold.open = position.unfolded[index] ?? fold.open));
  if (position === undefined && target && target !== page && page.contains(target)) target.scrollIntoView();
  else scrollTo(0, position?.top ?? 0);
}

/** The browser also scrolls on its way to another entry, which is not the reader's doing. */
function notePosition() {
  if (history.state?.visit === visit) positions.set(visit, { top: scrollY, unfolded: folds().map((fold) => fold.open) });
}

history.scrollRestoration = "manual";
addEventListener("scroll", notePosition);
addEventListener("click", notePosition, true);
addEventListener("pagehide", () => {
  notePosition();
  useStorage(() => sessionStorage.setItem(location.pathname, JSON.stringify([...positions])));
});
// While the document loads, the browser scrolls to the address's target, which would undo a restored position.
addEventListener("load", showPlace);
addEventListener("hashchange", () => showPlace().then(focusPlace));
byId("skip").addEventListener("click", (event) => {
  event.preventDefault();
  focusPlace();
});
byId("menu").addEventListener("click", () => setMenu(byId("menu").getAttribute("aria-expanded") !== "true"));
// A link to the page that is shown changes no address, and must still close the menu and give up the keyboard.
document.querySelector("aside")?.addEventListener("click", (event) => {
  if (!(/** @type {Element} */ (event.target).closest("a"))) return;
  setMenu(false);
  focusPlace();
});

