// Paper gets everything. Charts are drawn at about its width, since it is laid out only after this event.
{
  const folded = [];
  addEventListener("beforeprint", () => {
    folded.push(...document.querySelectorAll("details:not([open])"));
    folded.forEach(details => (details.open = true));
    document.body.classList.add("printing");
    window.mmmCharts?.drawAll();
  });
  addEventListener("afterprint", () => {
    folded.splice(0).forEach(details => (details.open = false));
    document.body.classList.remove("printing");
  });
}

// A page can't look for its neighbours, but it can tell that it has left their folder.
{
  const links = document.querySelector("nav.pages [data-folder]");
  const folder = location.pathname.split("/").at(-2) ?? "";
  if (links && decodeURIComponent(links.dataset.folder) !== decodeURIComponent(folder)) {
    const note = "This page was moved. The links work only if the other pages came with it.";
    links.append(Object.assign(document.createElement("span"), {textContent: note}));
  }
}
