import type { JSX } from "preact";
import type { Model } from "../../../../../src/database/index.ts";
import type { Inspection } from "../../backend/protocol.ts";
import { Select } from "../../components/controls.tsx";
import { DataTable } from "../../components/table.tsx";
import { draft, edit } from "../../state/draft.ts";
import { type ChosenRole, ROLES, roleIn } from "../../state/model-edits.ts";

const TYPES = ["text", "integer", "double", "boolean", "date", "timestamp"];

interface ColumnsProps {
  inspection: Inspection;
  model: Model<never>;
  /** The model is a stored one. */
  isFixed: boolean;
}

/** Every column of the files, with some of its values and its role in `model`. */
export function ColumnsTable({ inspection: { columns, unreadable }, model, isFixed }: ColumnsProps): JSX.Element {
  const { roles, types } = draft.value;
  function setRole(name: string, role: ChosenRole): void {
    const next = new Map(roles);
    // A cube has one time column, so the one before it becomes a detail.
    const time = columns.find((column) => roleIn(model, column.name) === "Time");
    if (role === "Time" && time) next.set(time.name, "Detail");
    edit({ roles: next.set(name, role) });
  }
  const rows = columns.map(({ name, type, examples }) => {
    if (isFixed) return [name, roleIn(model, name), type, examples.join(", ")];
    return [
      name,
      <Select
        key="role"
        bare
        label={`The role of ${name}`}
        options={ROLES}
        value={roleIn(model, name)}
        onChange={(role) => setRole(name, role)}
      />,
      <Select
        key="type"
        bare
        label={`The type of ${name}`}
        options={[["", `${type} (detected)`], ...TYPES]}
        value={types.get(name) ?? ""}
        onChange={(chosen) => edit({ types: new Map(types).set(name, chosen) })}
      />,
      examples.join(", "),
    ];
  });
  const unread = unreadable.map((name) => [name, "Left out", "cannot be read", ""]);
  return <DataTable class="columns" headings={["Column", "Role", "Type", "Values"]} rows={[...rows, ...unread]} />;
}
