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
