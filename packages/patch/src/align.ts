/** How one list becomes another: `pair` takes an item of each, `remove` an old one, `add` a new one. */
export type Step = "pair" | "remove" | "add";

export interface StepCosts {
  pair(before: number, after: number): number;
  add(after: number): number;
  remove: number;
}

/** The cheapest steps. Asks once for the cost of each pair that could be among them. */
export function alignExactly(beforeLength: number, afterLength: number, costs: StepCosts): Step[] {
  const adds = Array.from({ length: afterLength }, (_, j) => costs.add(j));
  const inPlace = adds.map((add, j) => (j < beforeLength ? costs.pair(j, j) : add));
  // Shifting items takes adds, and more of them than these cost more than leaving each item in its place.
  const bound = inPlace.reduce(
    (sum, cost) => sum + cost,
    Math.max(0, beforeLength - afterLength) * costs.remove,
  );
  const mostAdds = bound / adds.reduce((least, add) => Math.min(least, add), Infinity);
  const addsThrough = (shift: number): number =>
    Math.max(0, shift) + Math.max(0, afterLength - beforeLength - shift);
  const pairCost = (i: number, j: number): number => (i === j ? inPlace[j] : undefined) ?? costs.pair(i, j);

  const width = afterLength + 1;
  const totals = new Float64Array((beforeLength + 1) * width).fill(Infinity, 0, -1);
  const choices = new Map<number, Step>();
  const total = (i: number, j: number): number => totals[i * width + j] ?? 0;
  for (let i = beforeLength; i >= 0; i--) {
    for (let j = afterLength; j >= 0; j--) {
      if (i === beforeLength && j === afterLength) continue;
      if (addsThrough(j - i) > mostAdds) continue;
      const pair = i < beforeLength && j < afterLength ? pairCost(i, j) + total(i + 1, j + 1) : Infinity;
      const remove = i < beforeLength ? costs.remove + total(i + 1, j) : Infinity;
      const add = j < afterLength ? (adds[j] ?? 0) + total(i, j + 1) : Infinity;
      const least = Math.min(pair, remove, add);
      totals[i * width + j] = least;
      choices.set(i * width + j, least === pair ? "pair" : least === remove ? "remove" : "add");
    }
  }
  const steps: Step[] = [];
  for (let cell = 0, step = choices.get(0); step; step = choices.get(cell)) {
    steps.push(step);
    cell += (step === "add" ? 0 : width) + (step === "remove" ? 0 : 1);
  }
  return steps;
}

/** Good steps in linear time, from the items' texts: equal items are kept where their order allows. */
export function alignQuickly(before: readonly string[], after: readonly string[]): Step[] {
  // How many more times a text occurs in the rest of the old list than in the rest of the new.
  const surplus = new Map<string, number>();
  const count = (text: string, change: number): unknown =>
    surplus.set(text, (surplus.get(text) ?? 0) + change);
  for (const text of before) count(text, 1);
  for (const text of after) count(text, -1);

  const choose = (old: string | undefined, next: string | undefined): Step => {
    if (old === undefined) return "add";
    if (next === undefined) return "remove";
    if (old === next) return "pair";
    const isGone = (surplus.get(old) ?? 0) > 0;
    const isNew = (surplus.get(next) ?? 0) < 0;
    if (isGone && isNew) return "pair";
    return isNew ? "add" : "remove";
  };

  const steps: Step[] = [];
  for (let i = 0, j = 0; i < before.length || j < after.length;) {
    const step = choose(before[i], after[j]);
    steps.push(step);
    if (step !== "add") count(before[i++] ?? "", -1);
    if (step !== "remove") count(after[j++] ?? "", 1);
  }
  return steps;
}
