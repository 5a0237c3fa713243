import type { ComponentChildren, JSX } from "preact";

const MOST_CHARACTERS = 200;

/** Text of any length, cut to what a cell can show. */
export const shortened = (text: string): string =>
  text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS).toWellFormed()}…` : text;

interface TableProps {
  headings: string[];
  /** Whether a column aligns to the right. */
  isNumeric?: (column: number) => boolean;
  rows: ComponentChildren[][];
  class?: string;
}

/** A table that scrolls by itself, and keeps its headings in view. */
export function DataTable({ headings, isNumeric, rows, class: kind = "" }: TableProps): JSX.Element {
  const side = (column: number): string | undefined => (isNumeric?.(column) ? "number" : undefined);
  const content = (cell: ComponentChildren): ComponentChildren =>
    typeof cell === "string" ? (
      <span class="cell" title={cell.length > 24 ? shortened(cell) : undefined}>
        {shortened(cell)}
      </span>
    ) : (
      cell
    );
  return (
    <div class={`scroll ${kind}`}>
      <table>
        <thead>
          <tr>
            {headings.map((heading, i) => (
              <th key={i} scope="col" class={side(i)}>
                {content(heading)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((cells, row) => (
            <tr key={row}>
              {cells.map((cell, i) => (
                <td key={i} class={side(i)}>
                  {content(cell)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
