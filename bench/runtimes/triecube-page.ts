import { DAILY_USERS, FROM_FILE, FROM_LOADED, sincePageLoad, type Timings, timeQueries } from "./timing.ts";
import { type Api, timeKernels } from "./workload.ts";

declare const triecube: Api;

async function fromFile(file: File): Promise<Timings> {
  return { [FROM_FILE]: sincePageLoad((await triecube.querySource(file, DAILY_USERS)).rows) };
}

async function fromLoaded(file: File): Promise<Timings> {
  const db = await triecube.open();
  await db.build(file);
  const query = async (sql: string) => (await db.query(sql)).rows;
  return { [FROM_LOADED]: sincePageLoad(await query(DAILY_USERS)), ...(await timeQueries(query)) };
}

Object.assign(globalThis, { fromFile, fromLoaded, kernels: (file: File) => timeKernels(triecube, file) });
