// Draws each chart as it nears the window, and reads out its values by mouse, touch and keyboard.
window.mmmCharts = (() => {
  const config = JSON.parse(document.getElementById("chart-config").textContent);
  config.font = getComputedStyle(document.body).fontFamily;
  const plots = [...document.querySelectorAll(".plot")];
  const drawn = new Map();
  const DOT_REACH = 14;
  const EMBEDDING = {mode: "vega-lite", renderer: "svg", actions: false, defaultStyle: false, tooltip: () => {}};

  function draw(plot) {
    const width = Math.floor(plot.clientWidth), last = drawn.get(plot);
    if (!width || last?.width === width) return last?.done;
    last?.view?.finalize();
    const spec = {
      ...JSON.parse(plot.firstChild.textContent),
      width, height: parseInt(plot.style.getPropertyValue("--height")),
      autosize: {type: "fit", contains: "padding"}, padding: 2, background: null, config,
    };
    const container = last?.container ?? plot.appendChild(document.createElement("div"));
    const now = {width, container};
    drawn.set(plot, now);
    return (now.done = vegaEmbed(container, spec, EMBEDDING).then(({view}) => void (now.view = view)));
  }

  // Every mark that holds a tooltip, with its place in the plot.
  function readings(plot) {
    const {view} = drawn.get(plot) ?? {};
    if (!view) return [];
    const [left, top] = view.origin().map(place => place + 2);
    const marks = view.scenegraph().root.items[0].items.filter(mark => mark.name?.startsWith("readings"));
    return marks.flatMap(mark => mark.items.map(item => {
      const kind = mark.name.split("_")[1], x = left + item.x, y = top + item.y;
      const box = {
        rows: [0, y - item.strokeWidth / 2, plot.clientWidth, item.strokeWidth],
        columns: [x - 0.5, top, 1, view.height()],
        dots: [x - 8, y - 8, 16, 16],
      }[kind];
      return {kind, x: kind === "rows" ? left + view.width() / 2 : x, y: kind === "columns" ? top : y, box, text: item.tooltip};
    }));
  }

  function nearest(all, x, y) {
    const only = all.every(one => one.kind === "dots");
    const distance = one => {
      if (one.kind !== "dots") return DOT_REACH + Math.abs(one.kind === "rows" ? one.y - y : one.x - x);
      const direct = Math.hypot(one.x - x, one.y - y);
      return only || direct < DOT_REACH ? direct : Infinity;
    };
    // Of two in one place, the later is drawn on top.
    return all.reduce((best, one, index) => (distance(one) <= distance(all[best]) ? index : best), 0);
  }

  const tip = Object.assign(document.createElement("div"), {className: "tip", role: "status"});
  const cursor = document.createElement("div");
  let current = -1;

  function show(plot, all, index) {
    const one = all[index];
    if (!one) return;
    current = index;
    if (tip.parentNode !== plot) plot.append(cursor, tip);
    tip.textContent = one.text;
    cursor.className = `cursor ${one.kind}`;
    ["left", "top", "width", "height"].forEach((side, place) => (cursor.style[side] = `${one.box[place]}px`));
    const width = tip.offsetWidth, start = plot.getBoundingClientRect().left;
    const beside = one.x + 14 + width > plot.clientWidth ? one.x - 14 - width : one.x + 14;
    const left = one.kind === "rows" ? one.x - width / 2 : beside;
    const room = document.documentElement.clientWidth - start - width - 4;
    tip.style.left = `${Math.max(Math.min(left, room), 4 - start)}px`;
    tip.style.top = `${one.kind === "columns" ? one.y : one.box[1] - tip.offsetHeight - 2}px`;
  }

  function hide() {
    tip.remove();
    cursor.remove();
    current = -1;
  }

  const near = new Set();
  const watcher = new IntersectionObserver(entries => {
    for (const {target, isIntersecting} of entries) {
      if (isIntersecting) near.add(target), draw(target);
      else near.delete(target);
    }
  }, {rootMargin: "600px"});
  const sizer = new ResizeObserver(entries => entries.forEach(({target}) => near.has(target) && draw(target)));

  for (const plot of plots) {
    watcher.observe(plot);
    sizer.observe(plot);
    const point = event => {
      const all = readings(plot), frame = plot.getBoundingClientRect();
      show(plot, all, nearest(all, event.clientX - frame.left, event.clientY - frame.top));
    };
    plot.addEventListener("pointermove", point);
    plot.addEventListener("pointerdown", point);
    plot.addEventListener("pointerleave", event => event.pointerType === "mouse" && hide());
    plot.addEventListener("blur", () => tip.parentNode === plot && hide());
    plot.addEventListener("keydown", event => {
      if (event.key === "Escape") return hide();
      const all = readings(plot), from = tip.parentNode === plot ? current : -1;
      const to = {
        ArrowRight: from + 1, ArrowDown: from + 1, ArrowLeft: from - 1, ArrowUp: from - 1, Home: 0, End: all.length - 1,
      }[event.key];
      if (to === undefined) return;
      event.preventDefault();
      show(plot, all, Math.max(0, Math.min(to, all.length - 1)));
    });
  }

  return {draw, drawAll: () => Promise.all(plots.map(draw)), readings};
})();
