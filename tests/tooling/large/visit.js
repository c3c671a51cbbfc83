const scripts = () => all("script[src]").map((script) => script.getAttribute("src"));
seen.scriptsAtStart = scripts();

await open("kind.kind-249");
seen.parents = texts(".shown summary");
all(".shown details").forEach((parent) => (parent.open = true));
seen.inherited = texts(".shown details .field").length;
seen.afterDocLink = await follow(".shown > p a");
await go(() => history.back());
seen.afterFamilyLink = await follow('[id="kind.kind-249.target"] .type a');
seen.kindsOfTheFamily = all('[id="Entity:family"] + p + .index a').length;

seen.index = texts(".shown > .index:has(+ .fields) a").slice(0, 3);

seen.found = searchFor("thing 7 1")[0];
seen.afterSearch = await go(() => press("Enter"));
seen.afterReference = await follow(".shown pre a");
seen.referrers = texts(".shown .index a");
seen.scripts = scripts();

seen.withoutItsScript = await open("prototype.kind-3.thing-3-1");
seen.saysWhy = isVisible(one("#unloaded"));
