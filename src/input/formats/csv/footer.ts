/** Whether a line is the count that psql, sqlcmd and SQL*Plus print under a result. */
export const isRowCount = (line: string): boolean =>
  /^(?:\(\d+ rows?(?: affected)?\)|\d+ rows? selected\.)$/.test(line.trim());
