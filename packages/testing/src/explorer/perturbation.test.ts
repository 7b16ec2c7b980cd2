import { expect, test } from "vitest";
import { type Faults, idOf, parseFaults, planPairs, planPerturbations } from "./perturbation.ts";

const points = ["apply ConfigMap", "patch Greeting/status", 'effect "add 1 + refuse 2"'].map((label) => ({
  step: 1,
  label,
  occurrence: 1,
}));
const survey = {
  points,
  resources: ["configmaps"],
  children: [["ConfigMap a"], []],
  labelled: [["ConfigMap a"], []],
  hasWebhooks: true,
};
const plan = planPerturbations(survey);

test("every run's id replays that run, whatever an effect is named", () => {
  const pairs = plan.flatMap((first) => planPairs(first, points, { seed: 0, count: Infinity }));
  const runs: Faults[] = [...plan.map((each): Faults => [each]), ...pairs];
  expect(pairs).toHaveLength(plan.length * 12);
  expect(runs.map((faults) => parseFaults(idOf(faults), plan))).toEqual(runs);
  expect(parseFaults("restore step 3", plan)).toBeUndefined();
});

test("webhooks go down for what is written, and not for an effect", () => {
  const targets = plan.flatMap((each) => (each.type === "webhook-down" ? each.target : []));
  expect(targets).toEqual(["ConfigMap", "Greeting/status", "own", "own"]);
});

test("the seed picks the pairs, about as many as asked for, from the step in which the operator recovers", () => {
  const recovery = [...points, { step: 2, label: "delete ConfigMap", occurrence: 1 }];
  const pick = (seed: number) =>
    plan.flatMap((first) => planPairs(first, recovery, { seed, count: 0.5 }).map(idOf));
  const picks = Array.from({ length: 40 }, (_, seed) => pick(seed));
  expect(pick(1)).toEqual(picks[1]);
  expect(pick(1)).not.toEqual(picks[2]);
  expect(picks.flat().length / 40 / plan.length).toBeCloseTo(0.5, 1);
  expect(picks.flat().filter((id) => id.includes("delete ConfigMap #"))).toEqual([]);
});
