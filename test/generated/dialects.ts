// One text for two engines: where they spell a thing differently, it holds both spellings between marks.
const PAIR = /⟦([^⟦‖⟧]*)‖([^⟦‖⟧]*)⟧/g;

export const either = (ours, duckdb) => `⟦${ours}‖${duckdb}⟧`;

function spell(sql, side) {
  const spelled = sql.replace(PAIR, side);
  return spelled === sql ? sql : spell(spelled, side);
}

export const forTriecube = (sql) => spell(sql, "$1");
export const forDuckDb = (sql) => spell(sql, "$2");

export const literal = (value) => (value === null ? "null" : `'${String(value).replaceAll("'", "''")}'`);
