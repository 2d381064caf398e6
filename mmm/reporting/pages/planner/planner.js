// The planner's controls. `Outlook`, in sums.js, does the arithmetic.
window.mmmPlanner = (() => {
  const root = document.querySelector(".planner"), data = JSON.parse(root.firstChild.textContent);
  const named = (name, within = root) => within.querySelector(`[name=${name}]`);
  const shown = (name, within) => within.querySelector(`[data-show=${name}]`);
  const total = root.querySelector(".total"), strip = root.querySelector(".figures");
  const levers = [...root.querySelectorAll("[data-channel]")], channelOf = lever => Number(lever.dataset.channel);
  const outlooks = [], kept = [], MOST_KEPT = 4;
  let outlook, plan, margin, letters = 0;

  // As in formatting.py.
  function amount(value) {
    if (Number.isNaN(value)) return "-";
    if (!Number.isFinite(value)) return "no limit";
    if (value === 0) return "0";
    const power = Number(value.toExponential(2).split("e")[1]), thousands = Math.min(Math.floor(Math.max(power, 0) / 3), 4);
    const digits = Math.min(Math.max(0, 2 - power + 3 * thousands), 20);
    return (Number(value.toExponential(2)) / 1000 ** thousands).toFixed(digits) + ["", "k", "M", "B", "T"][thousands];
  }
  const signed = value => (value > 0 ? "+" : "") + amount(value);
  const ratio = value => (!(value >= 1e-4 && value < 9.995) ? amount(value) : value < 0.0995 ? value.toPrecision(2) : value.toFixed(2));
  const measure = roi => ratio(data.isCost ? 1 / Math.max(roi, 0) : roi);
  const inFull = value => value.toLocaleString("en-US", value < 1000 ? {maximumSignificantDigits: 4} : {maximumFractionDigits: 0});
  const span = ([, low, high], show) => (Number.isNaN(low) ? "" : `${show(low)} to ${show(high)}`);
  const chance = share => (Number.isNaN(share) ? "-" : share > 0.99 ? "over 99%" : share < 0.01 ? "under 1%" : `${Math.round(100 * share)}%`);
  function change(budget, today) {
    const percent = Math.round(100 * (budget / today - 1));
    return today ? `${percent > 0 ? "+" : ""}${percent}%` : budget ? "new" : "off";
  }

  // Such as 1,250,000 or 1.25M. A comma that can't be between thousands, as in 1,5, is refused.
  function typed(text) {
    const [, digits, unit] = text.replace(/\s/g, "").match(/^((?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d+)?)([kmb]?)$/i) ?? [];
    return digits ? Number(digits.replaceAll(",", "")) * 1000 ** " kmb".indexOf(unit.toLowerCase() || " ") : NaN;
  }

  const say = message => (shown("message", root).textContent = message);
  const isLocked = lever => named("lock", lever).checked;
  const free = () => levers.filter(lever => !isLocked(lever) && outlook.base[channelOf(lever)]).map(channelOf);
  const baseOf = (lever, of = outlook) =>
    lever === total ? Outlook.total(of.today) || Outlook.total(of.base) : of.base[channelOf(lever)];

  function texts(figures) {
    const moved = values => (figures.isToday ? ["0", ""] : [signed(values[0]), span(values, signed)]);
    return {
      target: [amount(figures.target[0]), span(figures.target, amount)],
      gain: moved(figures.gain),
      profit: margin ? moved(figures.profit) : ["-", ""],
      roi: [measure(figures.roi), ""],
      chance: [chance(figures.chance), ""],
    };
  }

  function redraw() {
    const figures = outlook.figures(plan, margin);
    const hints = {
      gain: figures.isToday ? "this is today's plan" : "",
      profit: margin ? "" : "needs a margin, above",
      roi: `today: ${measure(outlook.before.response / outlook.before.spend)}${data.isCost ? "\nlower is better" : ""}`,
      chance: Number.isNaN(figures.chance) ? "" : margin ? "in profit" : "before the cost of media",
    };
    for (const [name, [value, range]] of Object.entries(texts(figures))) {
      shown(name, strip).textContent = value;
      shown(`${name}-note`, strip).textContent = range ? `90% interval:\n${range}` : hints[name] ?? "";
    }
    place(total, figures.spend, Outlook.total(outlook.today));
    for (const lever of levers) {
      const channel = channelOf(lever), budget = plan[channel], today = outlook.today[channel];
      const [least, most] = outlook.tried[channel], slack = 1e-6 * outlook.base[channel];
      place(lever, budget, today);
      shown("roi", lever).textContent = measure(outlook.brings(channel, budget) / budget);
      shown("marginal", lever).textContent = measure(outlook.marginal(channel, budget));
      shown("untried", lever).hidden = budget >= least - slack && budget <= most + slack;
    }
  }

  function place(lever, budget, today) {
    const slider = named("slider", lever);
    slider.value = (100 * budget) / (baseOf(lever) || 1);
    slider.setAttribute("aria-valuetext", inFull(budget));
    named("budget", lever).value = inFull(budget);
    shown("change", lever).textContent = change(budget, today);
  }

  function choosePeriod(index) {
    const last = outlook;
    named("period").selectedIndex = index;
    outlook = outlooks[index] ??= new Outlook(data, data.periods[index]);
    shown("warning", root).textContent = outlook.warning;
    // A change carries over as a share of today's budget.
    const isChanged = channel => last?.base[channel] && plan[channel] !== last.today[channel];
    plan = outlook.today.map((today, channel) =>
      isChanged(channel) ? (plan[channel] / last.base[channel]) * outlook.base[channel] : today);
    for (const lever of levers) {
      const channel = channelOf(lever), [least, most] = outlook.tried[channel];
      for (const [name, budget] of Object.entries({least, most, today: outlook.today[channel]})) {
        lever.style.setProperty(`--${name}`, Math.min(budget / (outlook.most[channel] || 1), 1));
      }
      lever.querySelectorAll("input").forEach(input => (input.disabled = !outlook.base[channel]));
    }
  }

  function setBudget(lever, wanted) {
    const before = Outlook.total(plan), channel = channelOf(lever);
    if (lever === total) {
      plan = outlook.scaled(plan, free(), wanted);
    } else {
      plan = plan.with(channel, Math.min(wanted, outlook.most[channel]));
      if (isLocked(total)) {
        plan = outlook.scaled(plan, free().filter(other => other !== channel), before);
        const excess = Outlook.total(plan) - before;
        if (Math.abs(excess) > 1e-9 * before) plan[channel] = Math.max(plan[channel] - excess, 0);
      }
    }
    const reached = lever === total ? Outlook.total(plan) : plan[channel];
    if (Math.abs(reached - wanted) > 1e-6 * baseOf(lever)) {
      say(`That stops at ${inFull(reached)}: locks hold, and no channel goes past ${data.mostMultiple} times its usual budget.`);
    }
  }

  function readMargin() {
    const text = named("margin").value.trim(), value = typed(data.isCost ? text : text.replace(/%$/, ""));
    margin = value > 0 ? value / (data.isCost ? 1 : 100) : 0;
    if (text && !margin) say(`"${text}" is no margin. Type a number above 0, such as 35.`);
    else if (!data.isCost && value < 1) say(`That margin is ${value}%. For ${inFull(100 * value)}%, type ${inFull(100 * value)}.`);
  }

  function listKept() {
    const figure = root.querySelector(".kept"), table = figure.querySelector("table");
    const make = (name, textContent, more) => Object.assign(document.createElement(name), {textContent}, more);
    const columns = kept.map(one => texts(outlooks[one.period].figures(one.plan, margin)));
    table.replaceChildren();
    table.createTHead().insertRow().append(make("th", ""), ...kept.map(one => make("th", one.name)));
    const body = table.createTBody();
    const add = (heading, cells) => body.insertRow().append(make("th", heading), ...cells.map(parts => {
      const cell = make("td", "");
      cell.append(...parts);
      return cell;
    }));
    add("Period", kept.map(one => [named("period").options[one.period].text.split(":")[0]]));
    add("Total budget", kept.map(one => [amount(Outlook.total(one.plan))]));
    for (const value of strip.querySelectorAll("b")) {
      const cells = columns.map(column => column[value.dataset.show]);
      add(value.closest("div").firstChild.textContent, cells.map(([text, range]) => [text, make("small", range)]));
    }
    for (const lever of levers) {
      add(lever.querySelector("strong").textContent, kept.map(one => [amount(one.plan[channelOf(lever)])]));
    }
    add("", kept.map((one, index) => ["Open", "Remove"].map(text =>
      make("button", text, {name: text.toLowerCase(), value: index, ariaLabel: `${text} ${one.name}`}))));
    figure.hidden = !kept.length;
  }

  const actions = {
    split() {
      const before = plan, movable = free().filter(channel => outlook.today[channel] && !data.held[channel]);
      if (movable.length < 2) return say("There is nothing to split: that takes two running channels that are unlocked and don't have low trust.");
      plan = outlook.bestSplit(plan, movable);
      const added = outlook.sums(plan).likely - outlook.sums(before).likely;
      const isSame = plan.every((budget, channel) => Math.abs(budget - before[channel]) <= 1e-4 * outlook.base[channel]);
      say(isSame ? "The evidence supports no other split of the unlocked channels."
        : added > 0 ? `The new split adds ${amount(added)}.`
        : `This split gives up ${amount(-added)} to stay within the limits and the evidence.`);
    },
    reset() {
      plan = [...outlook.today];
    },
    keep() {
      if (kept.length === MOST_KEPT) return say(`There is room for ${MOST_KEPT} scenarios. Remove one first.`);
      kept.push({name: `Scenario ${++letters}`, period: named("period").selectedIndex, plan: [...plan]});
      listKept();
    },
    open({value}) {
      choosePeriod(kept[value].period);
      plan = [...kept[value].plan];
    },
    remove({value}) {
      kept.splice(value, 1);
      listKept();
    },
    save() {
      const file = new Blob(["\ufeff", outlook.csv(plan)], {type: "text/csv"});
      Object.assign(document.createElement("a"), {href: URL.createObjectURL(file), download: "plan.csv"}).click();
      say("Saved as plan.csv, with your downloads.");
    },
  };

  function on(type, respond) {
    root.addEventListener(type, ({target}) => {
      const act = respond[target.name];
      if (!act) return;
      say("");
      act(target);
      redraw();
    });
  }
  on("click", actions);
  on("input", {slider: input => setBudget(input.parentNode, (input.value / 100) * baseOf(input.parentNode))});
  on("change", {
    period: menu => choosePeriod(menu.selectedIndex),
    margin: () => (readMargin(), listKept()),
    budget(input) {
      const value = typed(input.value);
      if (value >= 0) setBudget(input.parentNode, value);
      else say(`"${input.value}" is no amount. Type one such as 250,000 or 1.2M.`);
    },
  });

  choosePeriod(named("period").selectedIndex);
  readMargin();
  redraw();
  return {plan: () => plan, figures: () => outlook.figures(plan, margin)};
})();
