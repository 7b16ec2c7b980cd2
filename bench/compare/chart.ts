import type { Row } from "./samples.ts";

const LEFT = 380;
const UNIT = 140;
const LINE = 24;
const TOP = 44;

/** A bar for each of Keelson's ratios to controller-runtime, as SVG. */
export function drawChart(rows: readonly Row[]): string {
  const bars = rows.filter(({ peer, ratio }) => peer === "keelson" && ratio !== undefined);
  const width = LEFT + UNIT * Math.max(1, ...bars.map(({ ratio = 0 }) => ratio)) + 60;
  const height = TOP + LINE * bars.length + 10;
  const shapes = bars.flatMap(({ work, measure, ratio = 0 }, index) => {
    const y = TOP + LINE * index;
    return [
      `<text x="${LEFT - 8}" y="${y + 14}" text-anchor="end">${work}: ${measure}</text>`,
      `<rect x="${LEFT}" y="${y}" width="${(UNIT * ratio).toFixed(1)}" height="18" fill="${ratio <= 1 ? "#2a7f62" : "#b5651d"}"/>`,
      `<text x="${(LEFT + UNIT * Math.max(1, ratio) + 6).toFixed(1)}" y="${y + 14}">${ratio.toFixed(2)}</text>`,
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width.toFixed(0)} ${height}" font-family="sans-serif" font-size="13">`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    `<text x="${LEFT}" y="24" text-anchor="middle" font-weight="bold">Keelson as a ratio to controller-runtime (lower is better)</text>`,
    ...shapes,
    `<path d="M${LEFT + UNIT} ${TOP - 6}V${height - 6}" stroke="#222" stroke-dasharray="4 3"/>`,
    "</svg>\n",
  ].join("\n");
}
