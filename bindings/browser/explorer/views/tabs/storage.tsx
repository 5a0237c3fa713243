// What is stored of a cube.
import type { JSX } from "preact";
import { formatBytes, formatCount } from "../../../../../src/values/units.ts";
import { Button, Card } from "../../components/controls.tsx";
import { DataTable } from "../../components/table.tsx";
import { deleteCube } from "../../state/actions.ts";
import { isServed } from "../../state/catalog.ts";
import type { TabProps } from "./tab.ts";

interface SizesProps {
  title: string;
  headings: string[];
  items: [name: string, count: number, bytes: number][];
}

const Sizes = ({ title, headings, items }: SizesProps): JSX.Element => (
  <Card title={title} controls={<span class="hint">{formatBytes(items.reduce((sum, item) => sum + item[2], 0))}</span>}>
    <DataTable
      headings={[...headings, "Size"]}
      isNumeric={(column) => column > 0}
      rows={items.map(([name, count, bytes]) => [name, formatCount(count), formatBytes(bytes)])}
    />
  </Card>
);

export const Storage = ({ cube }: TabProps): JSX.Element => (
  <div class="grid">
    <Sizes
      title="Cuboids"
      headings={["Dimensions", "Cells"]}
      items={cube.cuboids.map(({ dimensions, cells, bytes }) => [dimensions.join(", ") || "(total)", cells, bytes])}
    />
    <Sizes
      title="Segments"
      headings={["Days", "Rows"]}
      items={cube.segments.map(({ days, rows, bytes }) => [days ?? "all", rows, bytes])}
    />
    <Sizes
      title="Dictionaries"
      headings={["Name", "Values"]}
      items={cube.dictionaries.map(({ name, size, bytes }) => [name, size, bytes])}
    />
    <Card
      title="Model"
      controls={!isServed(cube) && <Button onClick={() => deleteCube(cube.name)}>Delete from this browser</Button>}
    >
      <pre class="scroll">{JSON.stringify(cube.model, null, 2)}</pre>
    </Card>
  </div>
);
