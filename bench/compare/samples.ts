export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.max(0, Math.ceil(values.length * share) - 1)] ?? Number.NaN;
}

export interface Row {
  work: string;
  measure: string;
  peer: string;
  median: number;
  min: number;
  max: number;
  /** To controller-runtime's median, where it has one above zero. */
  ratio: number | undefined;
}

/** By work, then measure, then peer: a value for each run. */
export type SampleData = Record<string, Record<string, Record<string, number[]>>>;

export class Samples {
  readonly data: SampleData = {};

  add(work: string, peer: string, values: Record<string, number>): void {
    for (const [measure, value] of Object.entries(values))
      (((this.data[work] ??= {})[measure] ??= {})[peer] ??= []).push(value);
    const shown = Object.entries(values).map(([measure, value]) => `${measure} ${figure(value)}`);
    console.error(`${work}, ${peer}: ${shown.join(", ")}`);
  }
}

export function rowsOf(data: SampleData): Row[] {
  return Object.entries(data).flatMap(([work, measures]) =>
    Object.entries(measures).flatMap(([measure, peers]) => {
      const baseline = percentile(peers["controller-runtime"] ?? [], 0.5);
      return Object.entries(peers).map(([peer, values]) => {
        const median = percentile(values, 0.5);
        return {
          work,
          measure,
          peer,
          median,
          min: Math.min(...values),
          max: Math.max(...values),
          ratio: baseline > 0 ? median / baseline : undefined,
        };
      });
    }),
  );
}

function figure(value: number): string {
  return Number.isInteger(value) || value >= 100 ? value.toFixed(0) : value.toPrecision(3);
}

export function formatTable(rows: readonly Row[]): string {
  const lines = rows.map(({ work, measure, peer, median, min, max, ratio }) => {
    const share = peer === "controller-runtime" ? "" : (ratio?.toFixed(2) ?? "");
    return `| ${work} | ${measure} | ${peer} | ${figure(median)} | ${figure(min)} to ${figure(max)} | ${share} |`;
  });
  return [
    "| Work | Measure | Operator | Median | Spread | Ratio |",
    "| --- | --- | --- | --- | --- | --- |",
    ...lines,
  ].join("\n");
}
