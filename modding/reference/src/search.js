// Finds pages, fields, prototypes and parts of the guide, by their names or their text.

/**
 * @typedef {object} Entry
 * @property {string} id
 * @property {string} title
 * @property {string} summary
 * @property {string} words the title as plain words
 * @property {string} name the last part of those
 * @property {string} stems that part without its plural endings
 * @property {string} text its docs as plain words
 * @property {string} heirs the titles of the pages that inherit it
 * @property {number} weight less comes first among equal matches
 */

const MOST_RESULTS = 60;
const search = /** @type {HTMLInputElement} */ (byId("search"));
const results = byId("results");
/** @type {Entry[] | undefined} */
let entries;

/** Lets `energy usage` and `energy-usage` find `energy_usage`, and `item["iron-plate"]` find `item.iron-plate`. */
const plain = (/** @type {string} */ text) => text.toLowerCase().replace(/[\s_.:,"'`()[\]-]+/g, " ").trim();

/** What a script writes before a kind, an event or a function, and a title leaves out. */
const SCRIPT_PREFIXES = [document.documentElement.dataset.root ?? "", "prototypes", "script.on_event"].map(plain);

/** A title's ending in quotes, or else what follows its last dot or colon. */
const lastPart = (/** @type {string} */ title) => title.match(/"[^"]*"$/)?.[0] ?? title.replace(/.*[.:]/s, "");

/** What a word has in common with its plural: `recipe` and `recipes` give `recip`. */
const stem = (/** @type {string} */ word) => word.replace(/^(.{3,}?)(ies|es|s|e|y)$/, "$1");

/**
 * @param {{id: string, title: string, name: string, paragraphs: string[], weight: number, heirs?: string}} facts
 * @returns {Entry}
 */
function toEntry({ id, title, name, paragraphs, weight, heirs = "" }) {
  const [words, text, stems] = [plain(title), plain(paragraphs.join(" ")), plain(name).split(" ").map(stem).join(" ")];
  return { id, title, summary: paragraphs[0] ?? "", words, name: plain(name), stems, text, heirs, weight };
}

/** @returns {Entry[]} */
function gatherEntries() {
  const all = (/** @type {string} */ selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);
  /** @type {Map<string | undefined, string>} */
  const heirs = new Map();
  for (const parent of all("[data-from]")) {
    const { from } = parent.dataset;
    heirs.set(from, `${heirs.get(from) ?? ""} ${plain(parent.closest("article")?.dataset.title ?? "")}`);
  }
  const titled = all("[data-title]").map((place) => {
    const [title, isSection] = [place.dataset.title ?? "", place.tagName === "SECTION"];
    const parts = [...place.children].filter((part) => part.tagName === "P" || (isSection && part.tagName !== "H2"));
    const isPage = isSection || place.tagName === "ARTICLE";
    return toEntry({
      id: place.id,
      title,
      name: isSection ? title : lastPart(title),
      paragraphs: parts.map((part) => part.textContent ?? ""),
      weight: isPage ? 0 : 2,
      heirs: isPage ? "" : heirs.get(place.closest("article")?.id),
    });
  });
  const prototypes = all(".prototypes > a").map((link) => {
    const [name, kind] = [link.textContent ?? "", link.closest("article")?.dataset.title];
    const id = link.getAttribute("href")?.slice(1) ?? "";
    return { ...toEntry({ id, title: `${kind}.${name}`, name, paragraphs: [], weight: 1 }), summary: "prototype" };
  });
  return [...titled, ...prototypes];
}

/**
 * @param {string} query plain words
 * @returns {(entry: Entry) => number} how well an entry matches, from 0 for the best to infinity for not at all
 */
function matcher(query) {
  const stems = query.split(" ").map(stem);
  const whole = stems.join(" ");
  /** @type {((entry: Entry) => boolean)[]} */
  const tests = [
    (entry) => entry.name === query || entry.words === query,
    (entry) => entry.stems === whole,
    (entry) => entry.stems.startsWith(whole),
    (entry) => entry.stems.includes(whole),
    (entry) => stems.every((word) => entry.words.includes(word)),
    (entry) => stems.some((word) => entry.name.includes(word)) && stems.every((word) => entry.name.includes(word) || entry.heirs.includes(word)),
    (entry) => entry.text.includes(query),
    (entry) => stems.every((word) => entry.words.includes(word) || entry.text.includes(word)),
  ];
  return (entry) => {
    const level = tests.findIndex((test) => test(entry));
    return level < 0 ? Infinity : level;
  };
}

/**
 * @param {string} text
 * @returns {{found: Entry[], isExact: boolean}} the best first; if none has all the words, those that have some
 */
function find(text) {
  const all = (entries ??= gatherEntries());
  const query = plain(text);
  if (query === "") return { found: [], isExact: false };
  const prefix = SCRIPT_PREFIXES.find((prefix) => query.startsWith(`${prefix} `));
  const rest = query.slice(prefix ? prefix.length + 1 : 0);
  const matchers = [...new Set([query, rest])].map(matcher);
  // A name in quotes is an event's or a variant's, sooner than a field's.
  const quoted = text.replaceAll("'", '"').match(/"[^"]+"/)?.[0];
  const weight = (/** @type {Entry} */ entry) => (quoted && entry.title.endsWith(quoted) ? -1 : entry.weight);
  const ranked = (/** @type {(entry: Entry) => number} */ level) =>
    all
      .map((entry) => ({ entry, level: level(entry) }))
      .filter(({ level }) => level < Infinity)
      .sort((a, b) => a.level - b.level || weight(a.entry) - weight(b.entry))
      .map(({ entry }) => entry);
  const found = ranked((entry) => Math.min(...matchers.map((level) => level(entry))));
  if (found.length > 0) return { found, isExact: true };
  const long = rest.split(" ").map(stem).filter((word) => word.length > 2);
  const lacking = (/** @type {Entry} */ entry) => long.filter((word) => !entry.words.includes(word)).length;
  return { found: ranked((entry) => (lacking(entry) < long.length ? lacking(entry) : Infinity)), isExact: false };
}

/**
 * @param {Entry} entry
 * @returns {HTMLElement}
 */
function linkTo(entry) {
  const link = element("a", entry.title);
  link.setAttribute("href", `#${entry.id}`);
  return link;
}

function showResults() {
  const isSearching = plain(search.value) !== "";
  [results.hidden, navigation.hidden] = [!isSearching, isSearching];
  setMenu(true);
  if (!isSearching) return;
  const { found, isExact } = find(search.value);
  const links = found.slice(0, MOST_RESULTS).map((entry) => {
    const link = linkTo(entry);
    link.append(element("small", entry.summary));
    return link;
  });
  results.replaceChildren(...links);
  if (!isExact) results.prepend(element("p", links.length > 0 ? "Nothing has all these words. These have some." : "Nothing matches."));
  if (found.length > links.length) results.append(element("p", `and ${found.length - links.length} more`));
  mark(results, links[0]);
}

function endSearch() {
  search.value = "";
  showResults();
}

search.addEventListener("input", showResults);
search.addEventListener("focus", () => results.hidden || setMenu(true));
search.addEventListener("keydown", (event) => {
  if (results.hidden) return;
  const current = /** @type {HTMLElement | null} */ (results.querySelector("[aria-current]"));
  if (event.key === "Enter") {
    current?.click();
  } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    event.preventDefault();
    const next = event.key === "ArrowDown" ? current?.nextElementSibling : current?.previousElementSibling;
    if (next?.tagName === "A") mark(results, next);
  }
});
results.addEventListener("click", (event) => mark(results, /** @type {Element} */ (event.target).closest("a")));
byId("menu").addEventListener("click", () => byId("menu").getAttribute("aria-expanded") === "true" && endSearch());
addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    // The focus is on a result once that has been clicked, so this is not left to the search box.
    if (results.hidden) setMenu(false);
    else endSearch();
  } else if (event.key === "/" && document.activeElement !== search) {
    event.preventDefault();
    search.focus();
    search.select();
  }
});

