// The planner's arithmetic. A plan is an array with each channel's budget.
class Outlook {
  constructor(data, period) {
    Object.assign(this, period, {data});
    for (const name of ["response", "within", "likely", "draws", "withinDraws", "shares"]) this[name] = Outlook.logs(period[name], data.logRange);
    this.nodes = data.weights[0].length;
    this.count = this.draws[0].length / this.nodes;
    this.pathCount = this.withinDraws[0].length / this.nodes;
    this.most = this.base.map(base => base * data.mostMultiple);
    this.before = this.sums(this.today);
  }

  // For each channel, the logarithms that data.py packed.
  static logs({largest, levels}, range) {
    const bytes = atob(levels), size = bytes.length / 2 / largest.length;
    return largest.map((top, channel) => {
      const offset = Math.log(top || Number.MIN_VALUE);
      return Float64Array.from({length: size}, (_, place) => {
        const at = 2 * (channel * size + place);
        return offset + range * ((bytes.charCodeAt(at) + 256 * bytes.charCodeAt(at + 1)) / 65535 - 1);
      });
    });
  }

  // The step below a multiple, and how far that lies toward the next.
  stepAt(multiple) {
    const {steps} = this.data;
    let step = 0;
    while (step < steps.length - 2 && steps[step + 1] < multiple) step++;
    return [step, Math.log(multiple / steps[step]) / Math.log(steps[step + 1] / steps[step])];
  }

  // A channel's values at a budget, from a table of `count` of them for each node.
  lookUp(table, channel, budget, count = 1) {
    const values = new Float64Array(count), {weights} = this.data;
    if (!(budget > 0 && this.base[channel] > 0)) return values;
    const [step, along] = this.stepAt(budget / this.base[channel]);
    for (let node = 0; node < this.nodes; node++) {
      const weight = weights[step][node] * (1 - along) + weights[step + 1][node] * along;
      for (let draw = 0; draw < count; draw++) values[draw] += weight * table[channel][node * count + draw];
    }
    return values.map(Math.exp);
  }

  brings(channel, budget) {
    return this.lookUp(this.response, channel, budget)[0];
  }

  // What the best split maximises.
  worth(channel, budget) {
    const [step, along] = this.stepAt(Math.max(budget / this.base[channel], this.data.steps[0])), held = this.heldBack[channel];
    return this.lookUp(this.likely, channel, budget)[0] - held[step] * (1 - along) - held[step + 1] * along;
  }

  marginal(channel, budget) {
    const step = 0.025 * Math.min(budget, this.base[channel]);
    return (this.brings(channel, budget + step) - this.brings(channel, budget - step)) / (2 * step);
  }

  // `soon` is what each of the paths' draws brings within the dates.
  sums(plan) {
    const [draws, soon] = [this.count, this.pathCount].map(count => new Float64Array(count));
    const sums = {spend: 0, response: 0, within: 0, likely: 0, draws, soon};
    plan.forEach((budget, channel) => {
      const [[response], [within], [likely]] = [this.response, this.within, this.likely].map(table => this.lookUp(table, channel, budget));
      sums.spend += budget, sums.response += response, sums.within += within, sums.likely += likely;
      this.lookUp(this.draws, channel, budget, this.count).forEach((value, draw) => (draws[draw] += value));
      this.lookUp(this.withinDraws, channel, budget, this.pathCount).forEach((value, draw) => (soon[draw] += value));
    });
    return sums;
  }

  // An estimate is [value, low, high]. The chance is of more profit where there is a margin.
  figures(plan, margin) {
    const now = this.sums(plan), before = this.before, extra = now.spend - before.spend;
    const gains = now.draws.map((value, draw) => value - before.draws[draw]);
    const gain = Outlook.estimate(now.likely - before.likely, gains);
    const shift = now.within - before.within;
    const paths = this.paths.map((path, index) => path + now.soon[index % this.pathCount] - before.soon[index % this.pathCount]);
    const target = Outlook.estimate(this.target + shift, paths);
    if (!this.data.wasNegative) target[1] = Math.max(target[1], Math.min(target[0], 0));  // as in a forecast
    const rounding = 1e-9 * before.response;
    const wins = gains.filter(value => (margin ? margin * value - extra : value) > rounding).length;
    const isToday = plan.every((budget, channel) => Math.abs(budget - this.today[channel]) <= 1e-9 * this.base[channel]);
    return {
      spend: now.spend,
      target,
      gain,
      profit: gain.map(value => (margin ? margin * value - extra : NaN)),
      roi: now.response / now.spend,
      chance: this.count > 1 && !isToday ? wins / this.count : NaN,
      isToday,
    };
  }

  static estimate(value, draws) {
    if (draws.length < 2) return [value, NaN, NaN];
    const sorted = Float64Array.from(draws).sort();
    const [low, high] = [0.05, 0.95].map(share => {
      const place = share * (sorted.length - 1), below = Math.floor(place);
      return sorted[below] + (place - below) * (sorted[below + 1] - sorted[below]);
    });
    return [value, Math.min(low, value), Math.max(high, value)];
  }

  // The free channels scaled alike to reach a total, as far as their sliders go.
  scaled(plan, free, total) {
    const next = [...plan];
    for (let open = free.filter(channel => this.base[channel] > 0); open.length; ) {
      const others = Outlook.total(next) - Outlook.total(open.map(channel => next[channel]));
      const mix = [next, this.today, this.base].map(one => open.map(channel => one[channel])).find(Outlook.total);
      open.forEach((channel, place) => (next[channel] = (Math.max(total - others, 0) * mix[place]) / Outlook.total(mix)));
      const over = open.filter(channel => next[channel] > this.most[channel]);
      if (!over.length) break;
      over.forEach(channel => (next[channel] = this.most[channel]));
      open = open.filter(channel => !over.includes(channel));
    }
    return next;
  }

  // The split of the free channels' money that brings the most. Limits give way if it can't be spent within them.
  bestSplit(plan, free) {
    const money = Outlook.total(free.map(channel => plan[channel]));
    const [least, most] = this.data.bounds, today = free.map(channel => this.today[channel]);
    const multiple = money / Outlook.total(today);
    if (!(multiple > 0 && multiple <= this.data.mostMultiple)) return plan;
    const lower = today.map(spend => spend * Math.min(least, multiple));
    const upper = today.map(spend => spend * Math.max(most, multiple));
    const worth = (place, budget) => this.worth(free[place], budget);
    const starts = [today.map(spend => spend * multiple), Outlook.bestOnGrid(worth, lower, upper, money)];
    const [best] = starts
      .map(start => Outlook.traded(worth, start, lower, upper))
      .map(split => ({split, value: Outlook.total(split.map((budget, place) => worth(place, budget)))}))
      .sort((one, other) => other.value - one.value);
    const [moved, unmoved] = [best.split, starts[0]].map(split =>
      plan.map((budget, channel) => split[free.indexOf(channel)] ?? budget));
    // As in `allocate`, today's mix stays if the other is about as likely to lose as to gain.
    const [now, before] = [moved, unmoved].map(one => this.sums(one).draws);
    const chance = now.filter((value, draw) => value > before[draw]).length / this.count;
    return this.count > 1 && chance < this.data.leastChance ? unmoved : moved;
  }

  // Dynamic programming over slices of the money, so that an S-shaped curve can't trap the search.
  static bestOnGrid(worth, lower, upper, money, slices = 300) {
    const slice = (money - Outlook.total(lower)) / slices;
    if (!(slice > 0)) return [...lower];
    let best = new Float64Array(slices + 1);
    const choices = lower.map((least, place) => {
      const reach = Math.min(Math.floor((upper[place] - least) / slice), slices);
      const values = Array.from({length: reach + 1}, (_, taken) => worth(place, least + taken * slice));
      const chosen = new Int16Array(slices + 1);
      best = best.map((_, used) => {
        for (let taken = 1; taken <= Math.min(reach, used); taken++) {
          if (best[used - taken] + values[taken] >= best[used - chosen[used]] + values[chosen[used]]) chosen[used] = taken;
        }
        return best[used - chosen[used]] + values[chosen[used]];
      });
      return chosen;
    });
    const split = [...lower];
    let left = slices;
    for (let place = split.length - 1; place >= 0; place--) {
      split[place] += choices[place][left] * slice;
      left -= choices[place][left];
    }
    // What rounding left over goes wherever there is room.
    const room = split.map((budget, place) => upper[place] - budget), rest = money - Outlook.total(split);
    return split.map((budget, place) => budget + (rest * room[place]) / (Outlook.total(room) || 1));
  }

  // Moves ever smaller sums from the channel that misses them least to the one that gains most.
  static traded(worth, start, lower, upper) {
    const split = [...start], money = Outlook.total(split);
    for (let sum = money / 64; sum > money * 1e-6; sum /= 2) {
      const change = (place, by) => {
        const budget = split[place] + by;
        return budget < lower[place] || budget > upper[place] ? -Infinity : worth(place, budget) - worth(place, split[place]);
      };
      const [ups, downs] = [sum, -sum].map(by => split.map((_, place) => change(place, by)));
      for (let round = 0; round < 4 * split.length + 64; round++) {
        const to = ups.indexOf(Math.max(...ups)), others = downs.map((value, place) => (place === to ? -Infinity : value));
        const from = others.indexOf(Math.max(...others));
        if (!(ups[to] + others[from] > 0)) break;
        split[to] += sum, split[from] -= sum;
        for (const place of [to, from]) ups[place] = change(place, sum), downs[place] = change(place, -sum);
      }
    }
    return split;
  }

  // A row for each date and market, as `mmm forecast` reads it.
  csv(plan) {
    const shares = this.shares.map(logs => {
      const floor = logs.reduce((one, other) => Math.max(one, other)) - this.data.logRange + 1e-6;
      return logs.map(log => (log > floor ? Math.exp(log) : 0));
    });
    const scales = plan.map((budget, channel) => budget && budget / Outlook.total(shares[channel]));
    const places = Outlook.total(plan) / shares[0].length / plan.length > 100 ? 2 : 8;
    const lines = this.data.markets.flatMap((market, index) => this.dates.flatMap((date, row) => {
      const cells = scales.map((scale, channel) => (scale * shares[channel][index * this.dates.length + row]).toFixed(places));
      const written = this.data.hasDecimalComma ? cells.map(cell => `"${cell.replace(".", ",")}"`) : cells;
      return this.present[index][row] ? `${date}${market},${written}\n` : [];
    }));
    return this.data.heading + lines.join("");
  }

  static total(values) {
    return values.reduce((sum, value) => sum + value, 0);
  }
}
