
// Adds what a page need not store, when it is first shown. This keeps a large game's reference small.

/** A table with more fields than this starts with an index of them. */
const INDEXED_FROM = 10;
/** A comment, a string, or a constant that is no part of a name. */
const TOKEN = /(--.*)|("(?:[^"\\\n]|\\.)*")|(?<![\w.])(?:true|false|nil|-?math\.huge|-?\d[\d.]*(?:e[+-]?\d+)?)(?!\w)/g;

/** @param {HTMLElement} page */
function decorate(page) {
  if ("decorated" in page.dataset) return;
  page.dataset.decorated = "";
  page.querySelectorAll(".fields").forEach(addIndex);
  addInheritedFields(page);
  if (page.id === "guide") addContents(page);
  page.querySelectorAll(".example code, .values code, .badge code").forEach(colour);
  page.querySelectorAll("figure").forEach(addCopyButton);
}

/** @param {Element} fields */
function addIndex(fields) {
  const links = [...fields.querySelectorAll(":scope > .field > h3 > a")];
  if (links.length <= INDEXED_FROM) return;
  links.sort((a, b) => (a.textContent ?? "").localeCompare(b.textContent ?? "", "en", { numeric: true }));
  const index = Object.assign(element("div", ""), { className: "index" });
  index.append(...links.map((link) => link.cloneNode(true)));
  fields.before(index);
}

/** @param {HTMLElement} page */
function addContents(page) {
  const contents = Object.assign(element("ol", ""), { className: "contents" });
  for (const { id, dataset } of page.querySelectorAll("section")) {
    contents.appendChild(element("li", "")).append(Object.assign(element("a", dataset.title ?? ""), { href: `#${id}` }));
  }
  page.querySelector("h1")?.after(contents);
}

/** @param {HTMLElement} page */
function addInheritedFields(page) {
  /** The fields that a nearer parent has given. */
  const given = new Set();
  for (const parent of /** @type {NodeListOf<HTMLElement>} */ (page.querySelectorAll("[data-from]"))) {
    const { from = "", owner = "" } = parent.dataset;
    const fields = Object.assign(element("div", ""), { className: "fields" });
    for (const field of byId(from).querySelectorAll(":scope > .fields > .field")) {
      const id = owner + field.id.slice(from.length);
      const isProperty = field.id.startsWith(`${from}:play.`);
      if (isProperty || byId(id) || given.has(id)) continue;
      given.add(id);
      const copy = fields.appendChild(/** @type {HTMLElement} */ (field.cloneNode(true)));
      copy.removeAttribute("id");
      copy.removeAttribute("data-title");
      copy.classList.remove("lit");
    }
    parent.append(fields);
  }
}

/**
 * Marks the tokens of Lua or JSON. Links and earlier marks stay as they are.
 * @param {Element} code
 */
function colour(code) {
  const coloured = document.createDocumentFragment();
  for (const node of [...code.childNodes]) {
    if (!(node instanceof Text)) {
      coloured.append(node);
      continue;
    }
    let done = 0;
    for (const { 0: token, 1: comment, 2: string, index } of node.data.matchAll(TOKEN)) {
      const className = comment ? "comment" : string ? "string" : "constant";
      coloured.append(node.data.slice(done, index), Object.assign(element("span", token), { className }));
      done = index + token.length;
    }
    coloured.append(node.data.slice(done));
  }
  code.replaceChildren(coloured);
}

/** @param {Element} figure */
function addCopyButton(figure) {
  const [code, button] = [/** @type {HTMLElement} */ (figure.querySelector("code")), element("button", "Copy")];
  button.addEventListener("click", async () => {
    // Where the browser refuses the clipboard, the text is at least selected.
    getSelection()?.selectAllChildren(code);
    await navigator.clipboard.writeText(`${code.textContent}\n`);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
  figure.querySelector("figcaption")?.append(button);
}
