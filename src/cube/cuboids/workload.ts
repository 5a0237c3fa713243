// The queries that a cube expects when it knows no history, and what a further cuboid would save them.
import type { Cuboid } from "./lattice.ts";

/** How common queries are that name 0, 1, 2... dimensions beside time. Within a count, all are as likely. */
const SHARE_BY_DIMENSIONS = [1, 1, 1, 1, 0.5];
/** The share of queries that filter or group by time. */
const TIME_SHARE = 0.85;
/** One bit stands for each of the cheapest cuboids. */
const MOST_TRACKED = 30;

export class Workload {
  readonly #hasTime: boolean;
  readonly #weights: number[];
  readonly #dimensions: number;
  readonly #baseTime: number;
  #built: { cuboid: Cuboid; time: number }[] = [];
  /** For each dimension, a bit for each built cuboid that has it, the cheapest lowest. */
  #holders: number[] = [];

  /** Time, if the cube has it, is dimension 0. */
  constructor(dimensions: number, hasTime: boolean, baseTime: number) {
    this.#hasTime = hasTime;
    this.#dimensions = dimensions;
    this.#baseTime = baseTime;
    const others = dimensions - Number(hasTime);
    let combinations = 1;
    this.#weights = SHARE_BY_DIMENSIONS.map((share, count) => {
      if (count > 0) combinations *= (others - count + 1) / count;
      return count <= others ? share / combinations : 0;
    });
  }

  add(cuboid: Cuboid, time: number): void {
    this.#built = [...this.#built, { cuboid, time }].sort((a, b) => a.time - b.time).slice(0, MOST_TRACKED);
    this.#holders = Array.from({ length: this.#dimensions }, (_, place) =>
      this.#built.reduce((bits, built, i) => bits | (Number(built.cuboid.includes(place)) << i), 0),
    );
  }

  /** The speed-up of the queries that a cuboid would answer, as a weighted sum of logarithms. */
  benefit(cuboid: Cuboid, time: number): number {
    const withTime = this.#hasTime && cuboid[0] === 0;
    const others = withTime ? cuboid.slice(1) : cuboid;
    const gain = (holders: number): number => {
      const now = holders ? this.#built[31 - Math.clz32(holders & -holders)].time : this.#baseTime;
      return Math.max(0, Math.log(now / time));
    };
    const visit = (holders: number, count: number, from: number): number => {
      const timed = withTime ? gain(holders & this.#holders[0]) : 0;
      let sum =
        this.#weights[count] * (this.#hasTime ? TIME_SHARE * timed + (1 - TIME_SHARE) * gain(holders) : gain(holders));
      for (let i = from; i < others.length && count + 1 < this.#weights.length; i++) {
        sum += visit(holders & this.#holders[others[i]], count + 1, i + 1);
      }
      return sum;
    };
    return visit(2 ** this.#built.length - 1, 0, 0);
  }
}
