// Sums of quotients, in which 0.1 + 0.2 is 0.3. A state is a high double, a count and a low double.
import { add, multiply, rest, restOfShortDecimal, settle } from "../expression/quotients";

const STATE: usize = 24;

export function sumQuotients(groups: usize, values: usize, weights: usize, length: u32, states: usize): void {
  for (let row: usize = 0; row < length; row++) {
    const state = states + load<u32>(groups + (row << 2)) * STATE;
    const weight = weights ? load<i64>(weights + (row << 3)) : 1;
    let high = load<f64>(values + (row << 3));
    let low = restOfShortDecimal(high);
    if (weight != 1) {
      high = multiply(high, low, f64(weight), 0);
      low = rest;
    }
    store<f64>(state, add(load<f64>(state), load<f64>(state, 16), high, low));
    store<i64>(state, load<i64>(state, 8) + weight, 8);
    store<f64>(state, rest, 16);
  }
}

export function finishQuotientSums(states: usize, length: u32, out: usize, nulls: usize): void {
  for (let group: usize = 0; group < length; group++) {
    store<f64>(out + (group << 3), settle(load<f64>(states + group * STATE)));
    store<u8>(nulls + group, load<i64>(states + group * STATE, 8) == 0);
  }
}
