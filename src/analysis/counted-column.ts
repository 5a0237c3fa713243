import { userColumn } from "../cube/model/inference/user-column.ts";
import type { CubeSchema } from "../cube/model/schema.ts";
import { ID_WORDS, USER_WORDS, VISITOR_WORDS, wordsOf } from "../input/typing/name-hints.ts";

function isPersonId(name: string): boolean {
  const [subject, last] = wordsOf(name).slice(-2);
  return ID_WORDS.has(last) && (USER_WORDS.has(subject) || VISITOR_WORDS.has(subject));
}

/** The column that analyses count unless told otherwise. A model may hold its users as a dimension or a detail alone. */
export function countedColumn({ distinct, dimensions, details = [] }: CubeSchema): string | undefined {
  const others = [...dimensions, ...details].filter(
    (name) => isPersonId(name) && !distinct.some(({ column }) => column === name),
  );
  return userColumn({ distinct: [...distinct, ...others.map((column) => ({ column, scope: "global" as const }))] });
}
