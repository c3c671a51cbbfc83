// The visit begins again after the reload, and only the window's name outlasts that.
if (window.name === "") {
  await open("PLACE");
  one(".shown details").open = false;
  scrollTo(0, 700);
  window.name = "reloaded";
  location.reload();
  return;
}
await pause();
seen.shown = shown();
seen.top = scrollY;
seen.isUnfolded = one(".shown details").open;
