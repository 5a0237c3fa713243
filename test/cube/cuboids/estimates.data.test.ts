import { expect, test } from "vitest";
import { open, planCube } from "../../../src/database/index.ts";
import { readData } from "../../support/shared-data.ts";

test.each(["online-retail.csv", "cdnow.csv", "birdstrikes.csv", "flights-20k.json"])(
  "estimates for %s hold",
  async (name) => {
    const file = new File([readData(`events/${name}.gz`)], name);
    const plan = await planCube(file);
    const db = await open();
    const { model } = await db.build(file);
    expect(Math.abs(plan.bytes / (await db.info()).bytes - 1)).toBeLessThan(0.25);

    const time = model.time?.column ?? model.time;
    let close = 0;
    for (const { dimensions, rows } of plan.cuboids) {
      const keys = dimensions.map((column) => (column === time ? `"${column}"::date` : `"${column}"`));
      const [{ cells }] = (
        await db.query(`select count(*) as cells from (select distinct ${keys} from "${model.name}") t`)
      ).rows;
      close += Number(Math.abs(rows / cells - 1) <= 0.02);
    }
    expect(close / plan.cuboids.length).toBeGreaterThanOrEqual(0.95);
  },
);
