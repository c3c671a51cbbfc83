// Search, and small comforts. The pages and links work without this.
"use strict";

/** @typedef {{id: string, title: string, lower: string, name: string, summary: string, text: string, isPage: boolean}} Entry */

const MOST_RESULTS = 60;
const search = /** @type {HTMLInputElement} */ (document.getElementById("search"));
const results = /** @type {HTMLElement} */ (document.getElementById("results"));
const navigation = /** @type {HTMLElement} */ (document.querySelector("nav"));
const siteTitle = document.title;
/** @type {Entry[] | undefined} */
let entries;

/**
 * Lets `energy usage` and `energy-usage` find `energy_usage`.
 * @param {string} text
 * @returns {string}
 */
function plain(text) {
  return text.toLowerCase().replace(/[\s_-]+/g, " ").trim();
}

/**
 * @param {HTMLElement} element
 * @returns {Entry}
 */
function toEntry(element) {
  const title = element.dataset.title ?? "";
  const paragraphs = [...element.querySelectorAll(":scope > p")].map((paragraph) => paragraph.textContent ?? "");
  const lower = plain(title);
  const name = lower.slice(lower.lastIndexOf(".") + 1);
  const isPage = element.tagName === "ARTICLE";
  return { id: element.id, title, lower, name, summary: paragraphs[0] ?? "", text: plain(paragraphs.join(" ")), isPage };
}

/**
 * @param {Entry} entry
 * @param {string} query
 * @returns {number} less is better, and -1 is no match
 */
function rank({ lower, name, text, isPage }, query) {
  const words = query.split(" ");
  const level = [
    name === query || lower === query,
    name.startsWith(query),
    name.includes(query),
    words.every((word) => lower.includes(word)),
    words.every((word) => lower.includes(word) || text.includes(word)),
  ].indexOf(true);
  return level < 0 ? level : 2 * level + (isPage ? 0 : 1);
}

/**
 * @param {string} tag
 * @param {string} text
 * @returns {HTMLElement}
 */
function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

/** @returns {void} */
function showResults() {
  const query = plain(search.value);
  results.hidden = query === "";
  navigation.hidden = query !== "";
  // An inherited field is found once, where it is declared.
  entries ??= [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-title]:not(.inherited)"))].map(toEntry);
  const found = entries.map((entry) => ({ entry, level: rank(entry, query) })).filter(({ level }) => level >= 0);
  const links = found.sort((a, b) => a.level - b.level).slice(0, MOST_RESULTS).map(({ entry }) => {
    const link = element("a", entry.title);
    link.setAttribute("href", `#${entry.id}`);
    link.append(element("small", entry.summary));
    return link;
  });
  results.replaceChildren(...links);
  if (found.length === 0) results.append(element("p", "Nothing matches."));
  if (found.length > links.length) results.append(element("p", `and ${found.length - links.length} more`));
  mark(results, links[0]);
}

/**
 * @param {HTMLElement} list
 * @param {Element | null | undefined} link
 * @returns {void}
 */
function mark(list, link) {
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  link?.setAttribute("aria-current", "true");
  const top = link?.getBoundingClientRect().top ?? NaN;
  const box = list.getBoundingClientRect();
  if (top < box.top || top > box.bottom - 50) list.scrollTop += top - box.top - box.height / 2;
}

/** @returns {void} */
function showPlace() {
  const page = document.getElementById(location.hash.slice(1))?.closest("article");
  mark(navigation, navigation.querySelector(`[href="#${page?.id ?? "overview"}"]`));
  document.title = page && page.id !== "overview" ? `${page.dataset.title} · ${siteTitle}` : siteTitle;
}

search.addEventListener("input", showResults);
search.addEventListener("keydown", (event) => {
  if (results.hidden) return;
  const current = /** @type {HTMLElement | null} */ (results.querySelector("[aria-current]"));
  if (event.key === "Enter") {
    current?.click();
  } else if (event.key === "Escape") {
    search.value = "";
    showResults();
  } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    event.preventDefault();
    const next = event.key === "ArrowDown" ? current?.nextElementSibling : current?.previousElementSibling;
    if (next?.tagName === "A") mark(results, next);
  }
});
results.addEventListener("click", (event) => mark(results, /** @type {Element} */ (event.target).closest("a")));
addEventListener("keydown", (event) => {
  if (event.key === "/" && document.activeElement !== search) {
    event.preventDefault();
    search.focus();
    search.select();
  }
});
addEventListener("hashchange", showPlace);
showPlace();

for (const code of document.querySelectorAll(".example code")) {
  const button = element("button", "Copy");
  button.addEventListener("click", async () => {
    // Where the browser refuses the clipboard, the text is at least selected.
    getSelection()?.selectAllChildren(code);
    await navigator.clipboard.writeText(code.textContent ?? "");
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
  code.after(button);
}
