seen.background = getComputedStyle(document.body).backgroundColor;
seen.title = document.title;
seen.atStart = shown();

const skip = one("a[href]");
seen.isSkipLinkHidden = !isReachable(skip);
skip.click();
seen.afterSkipLink = [document.activeElement.id, location.hash];

seen.isMenuOpenAtStart = isVisible(one("nav"));
if (isVisible(one("#menu"))) one("#menu").click();
seen.hasLongMenu = all("nav a").filter(isReachable).length >= 10;
seen.afterKindLink = await follow('nav [href="#kind.animal"]');
seen.isMenuOpenAfterLink = isVisible(one("nav"));

one('[id="kind.animal.heater"]').scrollIntoView();
const place = scrollY;
seen.afterTypeLink = await follow('[id="kind.animal.heater"] .type a');
seen.startsAtTheTop = scrollY === 0;
seen.afterBack = await go(() => history.back());
seen.isPlaceKept = place > 100 && scrollY === place;

seen.parents = texts(".shown summary");
seen.inherited = texts(".shown details h3 > a");
seen.afterInheritedLink = await open("kind.animal.health");
seen.lit = one(".lit").id;
seen.isLitInView = isReachable(one(".lit h3"));

await open("kind.wing~2ecage");
seen.nestedExample = one(".shown .example").textContent.split("\n").slice(0, 2);
seen.strings = texts(".shown .example .string").slice(0, 1);
seen.afterNestedPrototype = await follow(".shown .prototypes a");
seen.afterReference = await follow(".shown pre a");
seen.referrers = texts(".shown .index a");
await open("kind.odd~20kind~3c~2fa~3e");
await follow(".shown .prototypes a");
seen.oddName = one(".shown h1").firstChild.textContent;

await open("guide");
await follow(".contents li:nth-child(2) a");
seen.afterContentsLink = location.hash;

seen.afterStaleLink = await open("kind.yak.helth.gait");
seen.staleText = one("#missing p").textContent.includes("kind.yak.helth.gait");
seen.offered = texts("#nearest a")[0];

seen.byName = searchFor("HEALTH")[0];
seen.byWords = searchFor("favourite of")[0];
seen.byHeir = searchFor("animal luck");
seen.byPlural = ["animals", "heaters", "energies"].map((query) => searchFor(query)[0]);
seen.byDocs = searchFor("wire");
seen.byPhrase = searchFor("hit points");
seen.byPrototype = searchFor("yak");
seen.byGuide = ["load order", "info.json", "dependency"].map((query) => searchFor(query)[0]);
seen.byMarkup = searchFor('"key" <b>');
seen.byScript = ['data.food["hay"]', "prototypes.food.hay", "data.animal", "data.animal.yak.diet", "defines.layer['all of them']"]
  .map((query) => searchFor(query)[0]);
seen.byVariant = ['"Walk"', "size form 3", "size min"].map((query) => searchFor(query)[0]);
seen.focusAfterEnter = [];
for (const again of [false, true]) {
  one("#search").focus();
  searchFor("eel");
  await (again ? press("Enter") : go(() => press("Enter")));
  seen.focusAfterEnter.push(document.activeElement.id);
}
press("/", document.activeElement);
seen.selectedBySlash = [document.activeElement.id, one("#search").selectionStart, one("#search").selectionEnd];
seen.byNothing = searchFor("unicorn");
seen.byRank = searchFor("color").slice(0, 3);
press("ArrowDown");
press("ArrowDown");
seen.afterEnter = await go(() => press("Enter"));
press("Escape", document.body);
seen.afterEscape = isVisible(one("nav")) && !isVisible(one("#results"));

seen.tooWide = [];
seen.coveredCode = [];
let buttons = 0;
for (const { id } of all("article:not(#missing)")) {
  await open(id);
  if (document.documentElement.scrollWidth > innerWidth) seen.tooWide.push(id);
  for (const button of all(".shown figure button")) {
    buttons++;
    const code = button.closest("figure").querySelector("pre");
    if (button.getBoundingClientRect().bottom > code.getBoundingClientRect().top) seen.coveredCode.push(id);
  }
}
seen.eachExampleHasAButton = buttons > 10 && buttons === all("figure").length;
seen.foreignElements = all("img, b, i, main script").length;
seen.requests = performance.getEntriesByType("resource").length;
