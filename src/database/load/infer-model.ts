import type { Source } from "../../input/index.ts";
import { openInput } from "../../input/index.ts";
import { chooseModel } from "./choose-model.ts";
import type { ModelChoice, ModelOptions } from "./options.ts";

/** The model that a first build of the source would use. It reads only a sample. */
export async function inferFromSample(source: Source, options: ModelOptions): Promise<ModelChoice> {
  const input = await openInput(source, options);
  try {
    const chosen = await chooseModel(input, undefined, options, true);
    await chosen.close();
    return chosen.choice;
  } finally {
    await input.close();
  }
}
