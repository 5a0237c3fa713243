import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";

/** Draws its contents only while it is open. */
export function Disclosure({ summary, children }: { summary: string; children: () => ComponentChildren }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && <div class="stack">{children()}</div>}
    </details>
  );
}
