const ROW_COUNT = /^(?:\(\d+ rows?(?: affected)?\)|\d+ rows? selected\.)$/;
const END_OF_COPY = "\\.";

/** Whether a line is what psql, sqlcmd or SQL*Plus prints under the rows. */
export const isFooter = (line: string): boolean => ROW_COUNT.test(line.trim()) || line === END_OF_COPY;
