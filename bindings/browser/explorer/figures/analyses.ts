import { periodLabel } from "../../../../src/analysis/periods.ts";
import type { FunnelOptions, FunnelRow, RetentionOptions, RetentionRow } from "../../../../src/database/index.ts";
import type { Answer, Cell } from "../backend/protocol.ts";
import type { Figure } from "./figure.ts";
import { spansOf } from "./periods.ts";
import { type Days, overlap } from "./scope.ts";

export interface Cohort {
  start: string;
  size: number;
  /** Its own period and each later one. */
  cells: { users: number; isPartial: boolean }[];
}

export interface RetentionInput {
  options: RetentionOptions & Required<Pick<RetentionOptions, "period">> & Days;
  /** The cube's first day. A period counts whole even if `from` is within it, so only this can cut the first one. */
  firstDay: string;
}

export const retentionFigure: Figure<RetentionInput, Cohort[]> = {
  label: "Retention",
  async load({ ask }, { options, firstDay }) {
    const { from, to, period } = options;
    const spans = spansOf(overlap({ from: periodLabel(from, period), to }, { from: firstDay, to }), period);
    const cohorts = new Map<string, Cohort>();
    for (const { cohort, size, offset, users } of (await ask<RetentionRow>({ call: "retention", options })).rows) {
      // The analysis ends with the last period that has matching rows. Nobody came back in those after it.
      const row = cohorts.get(cohort) ?? {
        start: cohort,
        size,
        cells: spans.filter((span) => span.start >= cohort).map(({ isPartial }) => ({ users: 0, isPartial })),
      };
      row.cells[offset].users = users;
      cohorts.set(cohort, row);
    }
    return [...cohorts.values()];
  },
};

export const funnelFigure: Figure<FunnelOptions, Answer<FunnelRow>> = {
  label: "Funnel",
  load: ({ ask }, options) => ask({ call: "funnel", options }),
};

/** A funnel for each value of `by`, the largest first. */
export const funnelBreakdown: Figure<FunnelOptions, { value: Cell; steps: FunnelRow[] }[]> = {
  label: "Funnel breakdown",
  async load({ ask }, options) {
    const { columns, rows } = await ask<FunnelRow & Record<string, Cell>>({ call: "funnel", options });
    const { length } = options.steps;
    return Array.from({ length: rows.length / length }, (_, i) => ({
      value: rows[i * length][columns[0].name],
      steps: rows.slice(i * length, (i + 1) * length),
    })).sort((a, b) => b.steps[0].users - a.steps[0].users);
  },
};
